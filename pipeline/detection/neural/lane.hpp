#pragma once

#include "kernels/algorithms.hpp"
#include "pipeline/detection/neural/model.hpp"

namespace framelane::neural {

/// One run of a network: what goes in, and where the candidates go.
struct Request {
    Picture picture;
    Rect content;
    float threshold = 0;
    Array<Candidate> candidates;
    Array<int> count;
};

/// A session for one size of input, with its tensors and a queue of its own. One thread uses it at a time.
class Lane {
public:
    /// `threads` are those that the network gets on the CPU. Throws `Error`.
    Lane(const Model& model, Size size, std::unique_ptr<Backend> backend, int threads);
    ~Lane();

    Backend& backend() const { return *backend_; }
    /// How many candidates a run can give.
    size_t capacity() const { return predictions_.items(); }
    /// On a GPU, makes later runs one launch. It fails quietly if any thread waits for the whole device
    /// meanwhile.
    void record();
    void enqueue(const Request& request);

private:
    std::unique_ptr<Backend> backend_;
    PixelCoding coding_;
    Size size_;
    Tensors inputs_, outputs_;
    Session session_;
    Predictions predictions_;
    Queue::Work replay_;
};

}  // namespace framelane::neural
