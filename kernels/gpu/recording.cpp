// Recording another library's launches as a CUDA graph, which then costs the host one call.
#include <algorithm>

#include "kernels/capture_gate.hpp"
#include "kernels/gpu/cuda_backend.hpp"

namespace framelane::gpu {
namespace {

using Graph = std::shared_ptr<CUgraph_st>;

/// Null if the work did what a graph cannot hold, such as waiting for the stream.
Graph capture(cudaStream_t stream, const Queue::Work& work) {
    const CaptureGate::Pass pass = CaptureGate::for_capture(std::chrono::seconds(5));
    if (!pass) return nullptr;
    // In any other mode, another thread's cudaMalloc would fail meanwhile, and spoil the graph too.
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    bool has_failed = false;
    try {
        work();
    } catch (const std::exception&) {
        has_failed = true;
    }
    cudaGraph_t captured = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream, &captured);
    cudaGetLastError();
    if (status != cudaSuccess) return nullptr;
    Graph graph(captured, cudaGraphDestroy);
    return has_failed ? nullptr : graph;
}

bool is_on_device(const void* address) {
    cudaPointerAttributes attributes{};
    return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
           attributes.type == cudaMemoryTypeDevice;
}

/// A copy to or from the host shows that the host had a part in the work, which a replay would leave out.
bool needs_host(cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    check(cudaGraphNodeGetType(node, &type));
    if (type != cudaGraphNodeTypeMemcpy) return type == cudaGraphNodeTypeHost;
    cudaMemcpy3DParms copy{};
    check(cudaGraphMemcpyNodeGetParams(node, &copy));
    return !is_on_device(copy.srcPtr.ptr) || !is_on_device(copy.dstPtr.ptr);
}

}  // namespace

Queue::Work CudaBackend::record(const Work& work) {
    const Graph graph = capture(stream(), work);
    if (!graph) return nullptr;
    size_t count = 0;
    check(cudaGraphGetNodes(graph.get(), nullptr, &count));
    if (count == 0) return nullptr;
    std::vector<cudaGraphNode_t> nodes(count);
    check(cudaGraphGetNodes(graph.get(), nodes.data(), &count));
    if (std::ranges::any_of(nodes, needs_host)) return nullptr;

    cudaGraphExec_t instance = nullptr;
    check(cudaGraphInstantiateWithFlags(&instance, graph.get(), 0));
    return [this, owned = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)] {
        check(cudaGraphLaunch(owned.get(), stream()));
    };
}

}  // namespace framelane::gpu
