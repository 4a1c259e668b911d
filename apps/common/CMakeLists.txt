add_library(allocation STATIC allocation.c)
target_include_directories(allocation PUBLIC .)
target_link_libraries(allocation PUBLIC hbcore)

add_library(command_line STATIC arguments.c command_line.c completion.c help.c)
target_link_libraries(command_line PUBLIC allocation)

add_library(folders STATIC folders.c hidden_folders.c)
target_link_libraries(folders PUBLIC allocation)

add_library(printable STATIC printable.c)
target_link_libraries(printable PUBLIC allocation)

add_library(markdown_text STATIC markdown_text.c)
target_link_libraries(markdown_text PUBLIC printable)

if(HB_CORE_ONLY)
  return()
endif()

add_library(arguments STATIC picture_arguments.c)
target_link_libraries(arguments PUBLIC command_line hbimage)
