#pragma once

#include "pipeline/frame/box.hpp"

namespace framelane::tracking {

/// A Kalman filter of a box's centre at a steady speed, with its size as a running average. Uncertainties are
/// in lengths of the box, so one set of numbers serves near and far objects, and both axes share them.
class MotionModel {
public:
    explicit MotionModel(const Box& box) : centre_(box.centre()), height_(box.height), width_(box.width) {}

    void predict(double seconds) {
        centre_ = {centre_.x + seconds * speed_.x, centre_.y + seconds * speed_.y};
        position_variance_ +=
            seconds * (2 * covariance_ + seconds * (speed_variance_ + seconds * wander / 3));
        covariance_ += seconds * (speed_variance_ + seconds * wander / 2);
        speed_variance_ += seconds * wander;
        // What is fast also changes its pace fast, as it comes nearer or is cut off by the picture's edge.
        const double haste = std::max(seconds * std::hypot(speed_.x, speed_.y) / length() - brisk_step, 0.0);
        position_variance_ += unsteadiness * haste * haste;
        speed_variance_ += unsteadiness * haste * haste / (seconds * seconds);
        last_step_ = seconds;
    }

    /// The camera has moved, and everything in the picture with it.
    void shift(Point by) { centre_ = {centre_.x + by.x, centre_.y + by.y}; }

    /// Where it should be now.
    Box box() const { return box_around(centre_, width_, height_); }

    /// In place of `correct`, for a second box that lies further off than was thought likely.
    void leap_to(const Box& box) {
        speed_ = {(box.centre().x - centre_.x) / last_step_, (box.centre().y - centre_.y) / last_step_};
        centre_ = box.centre();
        position_variance_ = jitter;
        covariance_ = jitter / last_step_;
        speed_variance_ = 2 * jitter / (last_step_ * last_step_);
        resize_toward(box);
    }

    /// The negative logarithm of how likely it is to see this box, from 0 for a certain and exact prediction.
    double surprise(const Box& box) const {
        const double variance = position_variance_ + jitter;
        const double dx = (box.centre().x - centre_.x) / length(),
                     dy = (box.centre().y - centre_.y) / length(), growth = std::log(box.height / height_);
        return (dx * dx + dy * dy) / (2 * variance) + std::log(variance / jitter) +
               growth * growth / (2 * size_jitter);
    }

    void correct(const Box& box) {
        const double variance = position_variance_ + jitter, gain = position_variance_ / variance,
                     speed_gain = covariance_ / variance;
        const Point error{box.centre().x - centre_.x, box.centre().y - centre_.y};
        centre_ = {centre_.x + gain * error.x, centre_.y + gain * error.y};
        speed_ = {speed_.x + speed_gain * error.x, speed_.y + speed_gain * error.y};
        speed_variance_ -= speed_gain * covariance_;
        covariance_ *= 1 - gain;
        position_variance_ *= 1 - gain;
        resize_toward(box);
    }

private:
    double length() const { return std::max(width_, height_); }

    void resize_toward(const Box& box) {
        height_ += size_gain * (box.height - height_);
        width_ += size_gain * (box.width - width_);
    }

    // Variances: of a detector's centres, of the logarithm of its heights, and of the change of speed in a
    // second.
    static constexpr double jitter = 0.06 * 0.06, size_jitter = 0.12 * 0.12, wander = 0.3;
    static constexpr double size_gain = 0.4;
    // The part of a step beyond the first may be off by a share whose variance is the second.
    static constexpr double brisk_step = 0.15, unsteadiness = 0.25;

    Point centre_, speed_;
    double height_, width_;
    double last_step_ = 1;
    double position_variance_ = jitter, covariance_ = 0, speed_variance_ = 2;
};

}  // namespace framelane::tracking
