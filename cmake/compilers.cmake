# Languages, flags and the GPU architecture.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${FRAMELANE_WERROR})
# Only the CPU kernels gain from -O3, and they ask for it themselves.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# A conda compiler cannot use the system's headers and libraries, so those must not be found.
string(FIND "${CMAKE_CXX_COMPILER}" "$ENV{CONDA_PREFIX}/" conda_position)
if(DEFINED ENV{CONDA_PREFIX} AND conda_position EQUAL 0)
  set(CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX} CACHE PATH "Where dependencies are looked for")
  set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF CACHE BOOL "Whether they are looked for in the system too")
  set(CMAKE_INSTALL_RPATH $ENV{CONDA_PREFIX}/lib CACHE PATH "Where the installed program finds them")
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")

if(FRAMELANE_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${FRAMELANE_SANITIZE};-fno-sanitize-recover=all;-g1>")
  add_link_options(-fsanitize=${FRAMELANE_SANITIZE})
endif()

set(FRAMELANE_HAS_CUDA OFF)
if(FRAMELANE_CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    set(toolkits ${PROJECT_BINARY_DIR})
    if(SKBUILD)
      execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/toolkit_for_pip
                      OUTPUT_VARIABLE toolkits OUTPUT_STRIP_TRAILING_WHITESPACE)
    endif()
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/find_nvcc ${toolkits}
                    OUTPUT_VARIABLE nvcc OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT nvcc)
      message(NOTICE "No nvcc suits this machine, so only the CPU backend is built. With an NVIDIA card and its "
                     "driver, ./run fetches one.")
      return()
    endif()
    set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "The CUDA compiler" FORCE)
  endif()

  if(FRAMELANE_ALL_GPUS)
    # Code for X.0 runs on every X.Y, and the newest is kept as PTX too, for GPUs yet to come.
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[0-9]+" architectures "${known}")
    list(FILTER architectures INCLUDE REGEX "^(75|[89]0|[0-9][0-9]0)$")
    list(SORT architectures COMPARE NATURAL)
    list(POP_BACK architectures newest)
    list(TRANSFORM architectures APPEND -real)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} ${newest})
  elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # Each architecture costs a whole compilation, so take only that of the card in this machine.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE capabilities ERROR_QUIET)
    set(architecture 90)
    if(capabilities MATCHES "^([0-9]+)\\.([0-9])")
      set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    endif()
    if(architecture LESS 75)
      message(NOTICE "This GPU is older than compute capability 7.5, so only the CPU backend is built.")
      return()
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "GPU architectures to compile for")
  endif()

  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.26)
    # It fails without this library, which newer toolkits no longer have.
    add_library(CUDA::nvToolsExt INTERFACE IMPORTED)
  endif()
  find_package(CUDAToolkit 12 REQUIRED)
  set(CMAKE_CUDA_STANDARD 20)
  # CMake knows this flag only from 3.25.2 on, and Debian 12 has 3.25.1.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
  set(FRAMELANE_HAS_CUDA ON)
endif()
