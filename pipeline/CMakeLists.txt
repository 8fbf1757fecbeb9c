add_library(framelane_pipeline STATIC)
framelane_sources(framelane_pipeline settings
  assets.cpp chain.cpp parameter.cpp preset.cpp preset_watcher.cpp text.cpp)
framelane_sources(framelane_pipeline files
  files/draft.cpp files/folder_listing.cpp files/identity.cpp files/input_files.cpp files/output_names.cpp
  files/pipe_wait.cpp files/provenance.cpp files/record_file.cpp media/digest.cpp media/input_members.cpp
  output_files.cpp)
framelane_sources(framelane_pipeline running
  chain_review.cpp engine.cpp frame.cpp head_start.cpp headless_run.cpp source_frame.cpp stage.cpp
  tuned_engine.cpp writer_thread.cpp batch/batch_run.cpp batch/names.cpp batch/plan.cpp batch/resume.cpp)
framelane_sources(framelane_pipeline playback
  playback/export_job.cpp playback/hog_layers.cpp playback/inspection.cpp playback/player.cpp
  playback/recorder.cpp playback/tape.cpp)
framelane_sources(framelane_pipeline results
  detection/grouping.cpp detection/hog_detector.cpp detection/hog_model.cpp detection/opencv_files.cpp
  results/formats.cpp results/json_text.cpp)
framelane_sources(framelane_pipeline boxes
  results/box_columns.cpp results/box_file.cpp results/box_fit.cpp results/box_layout.cpp results/box_table.cpp
  results/csv.cpp)
framelane_sources(framelane_pipeline learning
  evaluation/matching.cpp evaluation/metrics.cpp evaluation/plot.cpp tracking/assignment.cpp tracking/tracker.cpp
  training/boosting.cpp training/examples.cpp training/scenes.cpp training/training.cpp)
include(media/sources.cmake)
file(GLOB stage_sources CONFIGURE_DEPENDS stages/*.cpp)
list(FILTER stage_sources EXCLUDE REGEX /list.cpp$)
framelane_sources(framelane_pipeline stages ${stage_sources} stages/list.cpp)

if(LIBLINEAR_INCLUDE_DIR AND LIBLINEAR_LIBRARY)
  target_sources(framelane_pipeline PRIVATE training/linear_svm.cpp)
  target_include_directories(framelane_pipeline SYSTEM PRIVATE ${LIBLINEAR_INCLUDE_DIR})
  target_link_libraries(framelane_pipeline PRIVATE ${LIBLINEAR_LIBRARY})
else()
  message(NOTICE "No LIBLINEAR found, so 'framelane train' is left out.")
  target_sources(framelane_pipeline PRIVATE training/no_linear_svm.cpp)
endif()

target_link_libraries(framelane_pipeline
  PUBLIC framelane_kernels fmt::fmt PkgConfig::ffmpeg
  PRIVATE Iconv::Iconv nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus pugixml::pugixml TBB::tbb)
