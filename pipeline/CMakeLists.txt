add_library(framelane_pipeline STATIC)
framelane_folders(framelane_pipeline base base)
framelane_folders(framelane_pipeline inference inference)
framelane_folders(framelane_pipeline neural detection/neural)
framelane_folders(framelane_pipeline tracking frame tracking)
framelane_folders(framelane_pipeline labels labels evaluation)
framelane_folders(framelane_pipeline chain chain code engine)
framelane_folders(framelane_pipeline review review)
framelane_folders(framelane_pipeline decoding input/decode input/reader input/passthrough)
framelane_folders(framelane_pipeline demuxing libav input/camera input/demux)
framelane_folders(framelane_pipeline sinks output/results output/video)
framelane_folders(framelane_pipeline answers output/events output/journal output/report)
framelane_folders(framelane_pipeline evidence output/evidence)
framelane_folders(framelane_pipeline sound output/sound)
framelane_folders(framelane_pipeline settings settings)
framelane_folders(framelane_pipeline run run/batch run/core run/fetch run/headless run/playback run/review)
framelane_folders(framelane_pipeline site run/site)
framelane_folders(framelane_pipeline library run/library)

file(GLOB detection_sources CONFIGURE_DEPENDS detection/*.cpp)
framelane_sources(framelane_pipeline detection ${detection_sources})

file(GLOB input_sources CONFIGURE_DEPENDS input/*.cpp)
file(GLOB output_sources CONFIGURE_DEPENDS output/*.cpp)
framelane_sources(framelane_pipeline files ${input_sources} ${output_sources})

# The list comes last, because in one unit it needs to see the stages that it names.
file(GLOB stage_sources CONFIGURE_DEPENDS stages/*/*.cpp)
framelane_sources(framelane_pipeline stages ${stage_sources} stages/list.cpp)

framelane_sources(framelane_pipeline training
  training/boosting.cpp training/examples.cpp training/scenes.cpp training/training.cpp)
if(LIBLINEAR_INCLUDE_DIR AND LIBLINEAR_LIBRARY)
  target_sources(framelane_pipeline PRIVATE training/linear_svm.cpp)
  target_include_directories(framelane_pipeline SYSTEM PRIVATE ${LIBLINEAR_INCLUDE_DIR})
  target_link_libraries(framelane_pipeline PRIVATE ${LIBLINEAR_LIBRARY})
else()
  message(NOTICE "No LIBLINEAR found, so 'framelane train' is left out.")
  target_sources(framelane_pipeline PRIVATE training/no_linear_svm.cpp)
endif()

foreach(file ../kernels/code_arguments.hpp code/prelude.inc code/entry.inc)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  string(REGEX MATCH "([a-z]+)\\.[a-z]+$" name ${file})
  file(READ ${file} ${CMAKE_MATCH_1}_text)
endforeach()
configure_file(code/texts.hpp.in generated/code_texts.hpp @ONLY)
target_include_directories(framelane_pipeline PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

target_compile_definitions(framelane_pipeline PRIVATE FRAMELANE_FONT="${FRAMELANE_FONT}")
target_link_libraries(framelane_pipeline
  PUBLIC framelane_kernels fmt::fmt PkgConfig::ffmpeg
  PRIVATE Iconv::Iconv nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus pugixml::pugixml TBB::tbb
    PkgConfig::freetype PkgConfig::mosquitto PkgConfig::sqlite PkgConfig::yaml CURL::libcurl ${CMAKE_DL_LIBS})

# Apart from the rest, so that the Python module needs no HTTP server.
add_library(framelane_server STATIC)
framelane_folders(framelane_server server server)
target_link_libraries(framelane_server PUBLIC framelane_pipeline PRIVATE nlohmann_json::nlohmann_json PkgConfig::microhttpd)
