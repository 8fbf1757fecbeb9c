# The parser is large, runs once, and would take longer to optimise than any other file.
add_library(framelane_parser OBJECT)
framelane_sources(framelane_parser parser command_line.cpp options.cpp)
target_compile_options(framelane_parser PRIVATE -O0)
target_compile_definitions(framelane_parser PRIVATE FRAMELANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(framelane_parser PRIVATE framelane_pipeline CLI11::CLI11)

add_executable(framelane)
framelane_sources(framelane commands
  console.cpp devices.cpp eval.cpp fetch.cpp interrupts.cpp main.cpp option_list.cpp
  process.cpp reports.cpp serve.cpp stages.cpp train.cpp)
set_target_properties(framelane PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(framelane PRIVATE framelane_server framelane_parser nlohmann_json::nlohmann_json)
if(FRAMELANE_VIEWER)
  target_sources(framelane PRIVATE view.cpp)
  target_link_libraries(framelane PRIVATE framelane_gui)
else()
  target_sources(framelane PRIVATE no_view.cpp)
endif()

# The program looks for its models and presets beside itself.
file(RELATIVE_PATH assets_from_build ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/assets)
file(CREATE_LINK ${assets_from_build} ${PROJECT_BINARY_DIR}/assets SYMBOLIC)
