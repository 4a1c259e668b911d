# What an installation has beside the code: man pages, completion, and files by which builds find
# the library. Nothing names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

find_program(HB_HELP2MAN help2man)
if(NOT HB_HELP2MAN)
  message(WARNING "There will be no man pages, since help2man is not installed")
endif()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man ${PROJECT_BINARY_DIR}/completions)

# The app prints its --help and its completion scripts from its table of options, and the man page
# is made from that --help, so none of them can disagree with the parser.
function(hb_add_help app purpose)
  set(script ${PROJECT_BINARY_DIR}/completions/${app})
  set(zsh_script ${PROJECT_BINARY_DIR}/completions/_${app})
  add_custom_command(OUTPUT ${script} ${zsh_script}
    COMMAND ${app} --bash-completion > ${script} COMMAND ${app} --zsh-completion > ${zsh_script}
    DEPENDS ${app} VERBATIM)
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${zsh_script} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  # Below /usr, Debian's zsh looks only here.
  install(FILES ${zsh_script} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
  if(HB_HELP2MAN)
    set(page ${PROJECT_BINARY_DIR}/man/${app}.1)
    add_custom_command(OUTPUT ${page}
      COMMAND ${HB_HELP2MAN} --no-info --source=hbimage --name=${purpose} --output=${page}
        --include=${PROJECT_SOURCE_DIR}/cmake/man_page_ending.roff $<TARGET_FILE:${app}>
      DEPENDS ${app} cmake/man_page_ending.roff VERBATIM)
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
  add_custom_target(${app}_help ALL DEPENDS ${script} ${page})
endfunction()

hb_add_help(hbthumb "make thumbnails")
hb_add_help(hbprep "prepare images for training")
hb_add_help(hbiir "blur images and filter signals")
hb_add_help(hbdenoise "remove noise from images")
hb_add_help(hbfilter "convolve images with any kernel")
hb_add_help(hbc "show, explain and run the code of a pipeline")
hb_add_help(hbbench "check and time hbimage beside other libraries")

install(DIRECTORY docs/ TYPE DOC)
install(FILES CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/hbimage.pc.in hbimage.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hbimage.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hbimage)
install(EXPORT hbimage NAMESPACE hbimage:: FILE hbimage-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hbimage-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/hbimage-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hbimage project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Fast thumbnails, dataset preprocessing, blur and denoising")
set(CPACK_PACKAGE_DESCRIPTION "The apps, the C library and its headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The libraries that load on first use go unseen by that search. WAV needs the first, and a compiler
# gives faster kernels than the precompiled.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsndfile1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "gcc, libc6-dev, libaom3, libde265-0, libgif7, libheif1, libtiff6")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
