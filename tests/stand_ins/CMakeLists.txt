# Libraries that take the place of hardware. Each has a folder to itself, for LD_LIBRARY_PATH.
function(framelane_stand_in name library)
  add_library(stand_in_${name} SHARED ${name}.cpp)
  set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME ${library} SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${name})
  target_link_libraries(stand_in_${name} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(device_tests stand_in_${name})
endfunction()

framelane_stand_in(v4l2 cameras)

find_path(FFNVCODEC_INCLUDE_DIR ffnvcodec/nvEncodeAPI.h)
if(FFNVCODEC_INCLUDE_DIR)
  framelane_stand_in(nvenc nvidia-encode)
  target_include_directories(stand_in_nvenc SYSTEM PRIVATE ${FFNVCODEC_INCLUDE_DIR})
  target_link_libraries(stand_in_nvenc PRIVATE PkgConfig::ffmpeg)

  framelane_stand_in(cuda cuda)
  file(READ ${FFNVCODEC_INCLUDE_DIR}/ffnvcodec/dynlink_loader.h loader)
  string(REGEX MATCHALL "\"cu[A-Z][A-Za-z0-9_]*\"" functions "${loader}")
  list(TRANSFORM functions REPLACE "\"" "")
  list(FILTER functions EXCLUDE REGEX "^cu(DeviceGetAttribute|(MemAlloc|MemFree|MemcpyDtoH|Ctx(Push|Pop)Current)_v2)$")
  list(TRANSFORM functions REPLACE ".+" "LINKER:--defsym=\\0=cuDoNothing")
  target_link_options(stand_in_cuda PRIVATE ${functions})
endif()
