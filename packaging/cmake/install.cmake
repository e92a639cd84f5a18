# `cmake --install`. The programs hold their resources, and need only to lie side by side.

include(GNUInstallDirs)

set(programs eigenscope eigenscope-engine)
get_filename_component(libraries_folder ${LIBTORCH_torch} DIRECTORY)
# They go on using the libraries that they were built with, wherever those lie.
set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH ${libraries_folder})
set_property(TARGET ${programs} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
# Otherwise CMake pads the build's search path with empty entries, which load libraries from the working folder.
set_property(TARGET ${programs} PROPERTY BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ${programs})

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES packaging/completion/eigenscope.bash DESTINATION ${data}/bash-completion/completions RENAME eigenscope)
install(FILES packaging/completion/eigenscope.zsh DESTINATION ${data}/zsh/site-functions RENAME _eigenscope)
install(FILES packaging/completion/eigenscope.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES README.md LICENSE DESTINATION ${data}/doc/eigenscope)
install(DIRECTORY docs DESTINATION ${data}/doc/eigenscope)

if(NOT EIGENSCOPE_WINDOW)
    return()
endif()
install(FILES resources/icons/eigenscope.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
install(FILES packaging/desktop/local.eigenscope.Eigenscope.metainfo.xml DESTINATION ${data}/metainfo)

# A desktop's PATH rarely has the prefix, so the entry names the program in full. --prefix is known only on installing.
string(CONFIGURE [[
    get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
    get_filename_component(program "@CMAKE_INSTALL_BINDIR@/eigenscope" ABSOLUTE BASE_DIR "${prefix}")
    string(REGEX REPLACE "([\"`$])" "\\\\\\\\\\1" program "${program}")
    string(REPLACE "%" "%%" program "${program}")
    get_filename_component(entry "@data@/applications/eigenscope.desktop" ABSOLUTE BASE_DIR "${prefix}")
    message(STATUS "Installing: $ENV{DESTDIR}${entry}")
    configure_file("@PROJECT_SOURCE_DIR@/packaging/desktop/eigenscope.desktop.in" "$ENV{DESTDIR}${entry}"
                   NO_SOURCE_PERMISSIONS)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${entry}")
]] install_desktop_entry @ONLY)
install(CODE "${install_desktop_entry}")
