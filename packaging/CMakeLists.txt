include(GNUInstallDirs)

# The program finds its assets from its own place, so these two folders are fixed.
install(TARGETS framelane DESTINATION bin)
install(DIRECTORY ../assets/ DESTINATION share/framelane PATTERN *.py EXCLUDE REGEX "(jsconfig|eslintrc).json$" EXCLUDE
  PATTERN __pycache__ EXCLUDE)
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE TYPE DOC)
install(FILES ../assets/CREDITS.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets)
install(DIRECTORY ../docs TYPE DOC)
install(FILES copyright TYPE DOC)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME framelane)
install(FILES framelane@.service DESTINATION lib/systemd/system)
if(FRAMELANE_VIEWER)
  install(FILES framelane.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES framelane.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()

install(CODE "
  set(program \"$<TARGET_FILE:framelane>\")
  set(version ${PROJECT_VERSION})
  set(page \"${CMAKE_CURRENT_BINARY_DIR}/framelane.1\")")
install(SCRIPT man_page.cmake)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/framelane.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Framelane maintainers" CACHE STRING "The Debian package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "filters video and finds, counts or hides the people in it")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Runs a chain of stages over files, cameras and streams, on an NVIDIA GPU\nor, without one, on the CPU.")
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-pip, g++")  # They get ONNX Runtime, and compile users' kernels.
if(FRAMELANE_HAS_CUDA)
  # The driver is loaded only if it is there.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcuda1, libnvcuvid1, libnvidia-encode1")
endif()
if(FRAMELANE_VIEWER)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libgl1)  # GLFW loads it at run time.
else()
  set(CPACK_DEBIAN_PACKAGE_NAME framelane-headless)
  foreach(field PROVIDES CONFLICTS REPLACES)
    set(CPACK_DEBIAN_PACKAGE_${field} framelane)
  endforeach()
endif()
include(CPack)
