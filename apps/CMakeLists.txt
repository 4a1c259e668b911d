add_subdirectory(common)
add_subdirectory(batch)

set(apps hbthumb hbprep hbiir hbdenoise hbfilter hbc hbbench)
foreach(app IN LISTS apps)
  add_subdirectory(${app})
endforeach()
set(HB_APPS ${apps} PARENT_SCOPE)
