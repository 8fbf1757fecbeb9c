# framelane_sources(TARGET GROUP FILE...) adds files that are compiled as one.
#
# Most of a small file's compile time goes to its headers, so this halves a first build. CMake's own unity
# builds cannot do it for CUDA before version 3.31. With FRAMELANE_UNITY off, each file stands alone.
function(framelane_sources target group)
  if(NOT FRAMELANE_UNITY)
    target_sources(${target} PRIVATE ${ARGN})
    return()
  endif()
  set(text "")
  foreach(source ${ARGN})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source EXTENSION extension)
    string(APPEND text "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${group}${extension})
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
  target_sources(${target} PRIVATE ${unit})
  # GCC takes an included file for a header, where this would be a fault.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()

# framelane_folders(TARGET GROUP FOLDER...) does the same with every source in those folders and below them,
# so that a new file needs no line here.
function(framelane_folders target group)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  framelane_sources(${target} ${group} ${sources})
endfunction()
