#pragma once

#include <functional>

#include "jpeg/libjpeg.hpp"
#include "pipeline/job.hpp"

namespace framelane::test {

/// A job that ends in `jpeg`, of any size from 1×1, format, colour, alignment, quality and sampling.
[[nodiscard]] Job random_jpeg_job(std::uint32_t seed);

/// Checks `encode` against libjpeg-turbo on the CPU, for noise, for black and white noise, and for a smooth picture.
void expect_the_cpus_jpeg(const Job& job, const std::function<Bytes(const View& input)>& encode);

}  // namespace framelane::test
