framelane_sources(framelane_pipeline connecting
  media/camera_input.cpp media/cameras.cpp media/certificates.cpp media/demuxer.cpp media/input.cpp media/libav.cpp
  media/even_rate.cpp media/padded_capture.cpp media/photos.cpp media/picture_bytes.cpp media/secrets.cpp
  media/sequence.cpp media/stream_choice.cpp)
framelane_sources(framelane_pipeline reading
  media/cuda_device.cpp media/decode_thread.cpp media/decoder.cpp media/decoding_notes.cpp
  media/entry_points.cpp media/frame_importer.cpp media/parallel_decoder.cpp media/splitter.cpp
  media/stream_decoder.cpp media/video_reader.cpp)
framelane_sources(framelane_pipeline writing
  media/frame_exporter.cpp media/muxer.cpp media/overlay.cpp media/picture_sink.cpp
  media/still_writer.cpp media/video_encoder.cpp media/video_formats.cpp media/video_writer.cpp)
framelane_sources(framelane_pipeline tracks
  media/tracks/bypass.cpp media/tracks/sound_aligner.cpp media/tracks/sound_converter.cpp media/tracks/sound_copy.cpp
  media/tracks/subtitles.cpp media/tracks/track_reader.cpp media/tracks/track_writer.cpp)
