#include "jpeg.hpp"

#include <fmt/format.h>
#include <nvjpeg.h>
#include <turbojpeg.h>

#include <array>
#include <cstdio>

#include "framelane/error.hpp"
#include "npp_ways.hpp"
#include "timing.hpp"

namespace framelane::bench {
namespace {

constexpr int sets = 32;
constexpr int timed_calls = 256;
/// In decibels. Neither encoder's picture may be worse than the other's by more.
constexpr double most_psnr_gap = 0.5;

struct JpegCase {
  FrameType input;
  int quality;
  nvjpegChromaSubsampling_t sampling;
  double bar;

  [[nodiscard]] std::string pipeline() const {
    return fmt::format("jpeg quality={}{}", quality, sampling == NVJPEG_CSS_444 ? " sampling=444" : "");
  }
  [[nodiscard]] std::string label() const { return fmt::format("{}: {}", name(input), pipeline()); }
};

constexpr std::array<JpegCase, 7> jpeg_cases{{
    {{Format::rgb24, {640, 480}}, 75, NVJPEG_CSS_420, 3.5},
    {{Format::rgb24, {1920, 1080}}, 75, NVJPEG_CSS_420, 3.5},
    {{Format::rgb24, {3840, 2160}}, 75, NVJPEG_CSS_420, 3},
    {{Format::rgb24, {1920, 1080}}, 95, NVJPEG_CSS_420, 2},
    {{Format::rgb24, {1920, 1080}}, 75, NVJPEG_CSS_444, 2},
    {{Format::gray, {1920, 1080}}, 75, NVJPEG_CSS_GRAY, 2},
    {{Format::rgb24, {1001, 777}}, 75, NVJPEG_CSS_420, 2},
}};

void require(nvjpegStatus_t status) {
  if (status != NVJPEG_STATUS_SUCCESS) throw Error(fmt::format("nvJPEG: status {}", static_cast<int>(status)));
}

/// Into pinned memory, with the standard Huffman tables, which is its fastest way.
class NvJpeg {
 public:
  NvJpeg(const JpegCase& job, cudaStream_t stream) : stream_(stream), capacity_(2 * packed_bytes(job.input)) {
    nvjpegHandle_t library = nullptr;
    require(nvjpegCreateSimple(&library));
    library_ = {library, nvjpegDestroy};
    nvjpegEncoderState_t state = nullptr;
    require(nvjpegEncoderStateCreate(library, &state, stream));
    state_ = {state, nvjpegEncoderStateDestroy};
    nvjpegEncoderParams_t params = nullptr;
    require(nvjpegEncoderParamsCreate(library, &params, stream));
    params_ = {params, nvjpegEncoderParamsDestroy};
    require(nvjpegEncoderParamsSetQuality(params, job.quality, stream));
    require(nvjpegEncoderParamsSetSamplingFactors(params, job.sampling, stream));
    require(nvjpegEncoderParamsSetOptimizedHuffman(params, 0, stream));
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, capacity_));
    file_ = {static_cast<std::uint8_t*>(pinned), cudaFreeHost};
  }

  std::span<const std::uint8_t> operator()(const View& frame) const {
    const nvjpegImage_t image{{frame.planes[0].data}, {static_cast<std::size_t>(frame.planes[0].stride)}};
    const auto [width, height] = frame.type.size;
    require(frame.type.format == Format::gray ? nvjpegEncodeYUV(library_.get(), state_.get(), params_.get(), &image,
                                                                NVJPEG_CSS_GRAY, width, height, stream_)
                                              : nvjpegEncodeImage(library_.get(), state_.get(), params_.get(), &image,
                                                                  NVJPEG_INPUT_RGBI, width, height, stream_));
    std::size_t size = capacity_;
    require(nvjpegEncodeRetrieveBitstream(library_.get(), state_.get(), file_.get(), &size, stream_));
    check(cudaStreamSynchronize(stream_));
    return {file_.get(), size};
  }

 private:
  cudaStream_t stream_;
  std::size_t capacity_;
  std::shared_ptr<nvjpegHandle> library_;
  std::shared_ptr<nvjpegEncoderState> state_;
  std::shared_ptr<nvjpegEncoderParams> params_;
  std::shared_ptr<std::uint8_t> file_;
};

/// Zero if libjpeg-turbo cannot decode the file without a warning.
double psnr_of(std::span<const std::uint8_t> file, const cv::Mat& source) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  cv::Mat decoded(source.size(), source.type());
  const int status = tjDecompress2(decoder.get(), file.data(), file.size(), decoded.data, decoded.cols, 0, decoded.rows,
                                   source.channels() == 1 ? TJPF_GRAY : TJPF_RGB, TJFLAG_ACCURATEDCT);
  return status == 0 ? cv::PSNR(decoded, source) : 0;
}

struct Outcome {
  double call_us;
  std::size_t bytes;
  double psnr;
};

template <class Encode>
Outcome outcome_of(const Encode& encode, const std::vector<View>& inputs, const FramePair& frames) {
  for (const View& input : inputs) encode(input);
  std::span<const std::uint8_t> last;
  const double call_us = median_us(timed_calls, [&](int call) { last = encode(inputs[call % sets]); });
  return {call_us, last.size(), psnr_of(last, mat_of(frames[(timed_calls - 1) % 2]))};
}

}  // namespace

bool compare_jpeg(const Rig& gpu, const Scene& scene, const std::string& filter) {
  constexpr const char* columns = "{:<46} {:>9} {:>9} {:>6} {:<11} {:>19} {:>15}  {}\n";
  bool passed = true;
  bool headed = false;
  for (const JpegCase& job : jpeg_cases) {
    if (job.label().find(filter) == std::string::npos) continue;
    if (!std::exchange(headed, true)) {
      fmt::print("\nFrom device memory to JPEG on the host, beside nvJPEG. Microseconds for a call and its wait.\n");
      fmt::print(columns, "case", "framelane", "peer", "ratio", "bar", "bytes", "PSNR", "check");
    }
    const FramePair frames = scene.frames(job.input);
    std::vector<std::shared_ptr<std::uint8_t>> memory;
    const std::vector<View> inputs = rotating_inputs(gpu, frames, sets, memory);
    Pipeline pipeline(job.pipeline(), gpu.options());
    Jpeg jpeg;
    const auto encode = [&](const View& input) {
      pipeline.run(input, jpeg, gpu.stream());
      return jpeg.bytes();
    };
    const Outcome ours = outcome_of(encode, inputs, frames);
    const Outcome peer = outcome_of(NvJpeg(job, gpu.stream()), inputs, frames);

    const double ratio = peer.call_us / ours.call_us;
    const bool right = ours.psnr > 0 && std::abs(ours.psnr - peer.psnr) <= most_psnr_gap;
    fmt::print(columns, job.label(), fmt::format("{:.1f}", ours.call_us), fmt::format("{:.1f}", peer.call_us),
               fmt::format("{:.2f}", ratio), fmt::format("{:.2g}x {}", job.bar, ratio >= job.bar ? "met" : "MISSED"),
               fmt::format("{} / {}", ours.bytes, peer.bytes), fmt::format("{:.2f} / {:.2f}", ours.psnr, peer.psnr),
               right ? "ok" : "FAILED");
    if (std::fflush(stdout) != 0) throw Error("cannot write the table");
    passed = passed && right;
  }
  return passed;
}

}  // namespace framelane::bench
