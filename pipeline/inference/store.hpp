// Where ONNX Runtime and the published models are kept. Getting them is the job of run/fetch.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/devices.hpp"

namespace framelane::inference {

struct PublishedModel {
    std::string_view name, file, url, sha256;
    int64_t bytes;
};

inline constexpr std::array<PublishedModel, 6> published_models{{
    {"yolox-nano", "yolox_nano.onnx",
     "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/yolox_nano.onnx",
     "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d", 3'659'407},
    {"yolox-s", "object_detection_yolox_2022nov.onnx",
     "https://huggingface.co/opencv/object_detection_yolox/resolve/78c368f74ce73ee28fc7a1be418a598c71b58b52/"
     "object_detection_yolox_2022nov.onnx",
     "c5c2d13e59ae883e6af3b45daea64af4833a4951c92d116ec270d9ddbe998063", 35'858'002},
    {"yunet", "face_detection_yunet_2023mar.onnx",
     "https://huggingface.co/opencv/face_detection_yunet/resolve/3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/"
     "face_detection_yunet_2023mar.onnx",
     "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4", 232'589},
    {"yunet-n", "yunet_n_dynamic.onnx",
     "https://raw.githubusercontent.com/ShiqiYu/libfacedetection.train/"
     "0047ac24afb1a50a0c6105001c89d1b5b805dbf1/onnx/yunet_n_dynamic.onnx",
     "104ee26c71d5c270ce79a6b3dced91c91013260d29a6bf18f9296c5b8c4c2b12", 322'906},
    {"centerface", "centerface.onnx",
     "https://raw.githubusercontent.com/Star-Clouds/CenterFace/b82ec0c4844e89fd5a0305986aed9bdf33c72585/"
     "models/onnx/centerface_bnmerged.onnx",
     "09189deaaf8646c5c51a68447e3c744ea1e211798155d4728c20507b9f5aefbc", 7'304'518},
    {"plates", "y5fu_320x_sim.onnx",
     "https://raw.githubusercontent.com/szad670401/HyperLPR/58ad4ef736fec5289e8c8cb842e066e70c4672c3/"
     "resource/models/onnx/y5fu_320x_sim.onnx",
     "2a985dc63a5cc947ec36d18503d6fc0fd54525b9dba17f2fe29a71e86b44456d", 2'343'161},
}};

std::vector<std::string_view> published_names();
/// Null if no model has that name.
const PublishedModel* published_model(std::string_view name);
/// Where a download is kept.
std::filesystem::path stored_path(const PublishedModel& model);
/// Looks in the folder that `FRAMELANE_MODELS` names, and then among the downloads.
std::optional<std::filesystem::path> find_published(const PublishedModel& model);
/// The file of a published model, or else the path itself. Throws `Error` that says how to get what is
/// missing.
std::filesystem::path model_file(const std::string& name_or_path);
/// Which file to put where, for someone who cannot download here.
std::string how_to_place(const PublishedModel& model);

/// A build of ONNX Runtime is named by the major version of CUDA that it needs, or by this.
constexpr int cpu_runtime = 0;
/// The newest build that a driver for that CUDA can run, and that has code for all those cards.
int runtime_for(int driver_cuda, const std::vector<GpuInfo>& gpus);
/// The same for this machine. It starts the driver, which takes a while.
int runtime_for_gpu();
std::filesystem::path runtime_folder(int cuda_version);
std::optional<std::filesystem::path> installed_runtime(int cuda_version);
/// The library that `FRAMELANE_ONNXRUNTIME` names.
std::optional<std::filesystem::path> named_runtime();
/// That one, or the installed one that suits the machine best.
std::optional<std::filesystem::path> find_runtime();

}  // namespace framelane::inference
