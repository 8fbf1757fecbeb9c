file(GLOB stage_sources CONFIGURE_DEPENDS stages/*.cpp)
add_library(framelane_pipeline STATIC
  assets.cpp chain.cpp engine.cpp frame.cpp headless_run.cpp output_files.cpp parameter.cpp player.cpp
  preset.cpp   preset_watcher.cpp source_frame.cpp stage.cpp text.cpp tuned_engine.cpp writer_thread.cpp
  detection/grouping.cpp detection/hog_model.cpp
  media/audio_track.cpp media/cameras.cpp media/decode_thread.cpp media/decoder.cpp media/demuxer.cpp
  media/frame_exporter.cpp media/frame_importer.cpp media/input.cpp media/libav.cpp media/muxer.cpp
  media/overlay.cpp media/picture_sink.cpp media/sequence.cpp media/still_writer.cpp media/stream_decoder.cpp
  media/video_formats.cpp media/video_reader.cpp media/video_writer.cpp
  results/formats.cpp results/json_text.cpp
  ${stage_sources})
target_include_directories(framelane_pipeline SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(framelane_pipeline
  PUBLIC framelane_kernels fmt::fmt PkgConfig::ffmpeg
  PRIVATE nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
# Parsing the standard headers is most of the time that these small files take.
target_precompile_headers(framelane_pipeline PRIVATE
  <algorithm> <chrono> <filesystem> <functional> <map> <memory> <span> <string> <variant> <vector>)
