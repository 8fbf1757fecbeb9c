find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
framelane_need(Python_FOUND python3-dev)
framelane_check_needs()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS)
target_compile_options(nanobind-static PRIVATE -w)  # Not our code.
framelane_folders(_native native native)
target_compile_definitions(_native PRIVATE FRAMELANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(_native PRIVATE framelane_pipeline)
# Our CUDA runtime must not meet that of another library in the process.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
add_dependencies(_native framelane)

# With this folder on PYTHONPATH, the package imports from the build.
set(package ${CMAKE_CURRENT_BINARY_DIR}/framelane)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ../../../framelane ${package}/bin/framelane SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS framelane/*.py)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  cmake_path(RELATIVE_PATH module BASE_DIRECTORY ${package})
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

install(TARGETS _native DESTINATION framelane COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS framelane DESTINATION framelane/bin COMPONENT wheel EXCLUDE_FROM_ALL)
install(DIRECTORY ../assets/ DESTINATION framelane/share/framelane COMPONENT wheel EXCLUDE_FROM_ALL
        PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE)
