add_executable(framelane command_line.cpp)
framelane_sources(framelane commands
  console.cpp devices.cpp eval.cpp interrupts.cpp main.cpp pipeline_options.cpp process.cpp reports.cpp stages.cpp
  train.cpp)
set_target_properties(framelane PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(framelane PRIVATE framelane_pipeline CLI11::CLI11)
if(FRAMELANE_VIEWER)
  target_sources(framelane PRIVATE view.cpp)
  target_link_libraries(framelane PRIVATE framelane_gui)
else()
  target_sources(framelane PRIVATE no_view.cpp)
endif()
# The parser is large, runs once, and would take longer to optimise than any other file.
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS FRAMELANE_VERSION="${PROJECT_VERSION}")

# The program looks for its models and presets beside itself.
file(RELATIVE_PATH assets_from_build ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/assets)
file(CREATE_LINK ${assets_from_build} ${PROJECT_BINARY_DIR}/assets SYMBOLIC)
