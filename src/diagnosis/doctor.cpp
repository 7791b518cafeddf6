#include "framelane/doctor.hpp"

#include <fmt/format.h>
#include <tbb/info.h>

#include <filesystem>
#include <fstream>

#include "backend/cpu/rows.hpp"
#include "backend/cuda/compiler.hpp"
#include "diagnosis/bandwidth.hpp"
#include "diagnosis/self_test.hpp"
#include "framelane/bench.hpp"
#include "io/json.hpp"
#include "io/optimised.hpp"
#include "io/sinks/video_encoder.hpp"
#include "io/sources/cameras/cameras.hpp"
#include "io/sources/video/nvdec.hpp"
#include "preview/preview.hpp"

namespace framelane {
namespace {

using Status = Finding::Status;

constexpr Size full_hd{1920, 1080};
constexpr const char* video_libraries =
    "the driver's libnvcuvid.so.1 and libnvidia-encode.so.1, which a container gets only with 'video' in "
    "NVIDIA_DRIVER_CAPABILITIES, and an FFmpeg built with them";

std::string try_encoder(ValueKind codec, std::optional<int> gpu) {
  const io::VideoEncoder::Settings settings{.compression = {codec}, .gpu = gpu};
  try {
    const io::VideoEncoder encoder(settings, {settings.formats().front(), {640, 360}}, io::even_tags(0, {}), "");
  } catch (const io::EncoderError& error) {
    throw Error(error.cause());
  }
  return settings.summary();
}

std::string try_nvdec(const cuda::Gpu& gpu) {
  const auto stream = io::ffmpeg::own(avcodec_parameters_alloc());
  stream->codec_id = AV_CODEC_ID_H264;
  stream->profile = 100;  // High
  stream->format = AV_PIX_FMT_YUV420P;
  stream->width = full_hd.width;
  stream->height = full_hd.height;
  const int engines = io::Nvdec(gpu, *stream).engines();
  const AVCodec* decoder = avcodec_find_decoder(stream->codec_id);
  for (int i = 0; decoder != nullptr && avcodec_get_hw_config(decoder, i) != nullptr; ++i) {
    if (avcodec_get_hw_config(decoder, i)->pix_fmt == AV_PIX_FMT_CUDA) return fmt::format("engines: {}", engines);
  }
  throw Error("this FFmpeg was built without NVDEC");
}

std::string try_decoders() {
  std::vector<std::string_view> names;
  for (const AVCodecID id : {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9, AV_CODEC_ID_AV1, AV_CODEC_ID_MJPEG,
                             AV_CODEC_ID_PNG, AV_CODEC_ID_TIFF}) {
    names.emplace_back(avcodec_get_name(id));
    if (avcodec_find_decoder(id) == nullptr) throw Error(fmt::format("this FFmpeg cannot decode {}", names.back()));
  }
  return fmt::format("FFmpeg {}, with {} and more", av_version_info(), fmt::join(names, ", "));
}

std::string describe_link(const cuda::Gpu& gpu) {
  const std::filesystem::path folder = std::filesystem::path("/sys/bus/pci/devices") / gpu.pci_address();
  const auto read = [&](const char* file) {
    std::string line;
    if (!std::getline(std::ifstream(folder / file), line)) throw Error("cannot read " + (folder / file).string());
    return line;
  };
  return fmt::format("x{} at {}, of the card's x{} at {}", read("current_link_width"), read("current_link_speed"),
                     read("max_link_width"), read("max_link_speed"));
}

class Examination {
 public:
  std::vector<Finding> operator()() && {
    examine_host();
    int gpus = 0;
    check("driver", "install NVIDIA's driver, 525 or later, or start the container with --gpus all; the CPU needs none",
          [&] {
            gpus = cuda::gpu_count();
            const int version = cuda::driver_version();
            return fmt::format("for CUDA {}.{}", version / 1000, version % 1000 / 10);
          });
    for (int index = 0; index < gpus; ++index) examine_gpu(index);
    examine_codecs();
    examine_cameras();
    check("display", "run it on a desktop, with DISPLAY set and OpenGL 3.0", preview::describe_display);
    return std::move(findings_);
  }

 private:
  /// `examine` returns the detail, or throws why the part is missing.
  template <class Examine>
  bool check(std::string name, const std::string& remedy, Examine examine) {
    try {
      findings_.push_back({name, Status::ok, examine()});
    } catch (const Error& error) {
      findings_.push_back({std::move(name), Status::missing, error.what(), remedy});
    }
    return findings_.back().status == Status::ok;
  }

  template <class Measure>
  void check_rate(const std::string& name, std::string_view of_what, Measure measure) {
    std::optional<double> rate;
    check(name, "free some of its memory", [&] {
      rate = measure();
      return fmt::format("{:.1f} GB/s{}", *rate / 1e9, of_what);
    });
    findings_.back().bytes_per_second = rate;
  }

  void test(Device device) {
    std::vector<std::string> differing;
    check(name(device) + " self-test", "mend what it says", [&] {
      differing = diagnosis::differing_pipelines({.device = device});
      return "the same results as one CPU thread that takes a step at a time";
    });
    if (differing.empty()) return;
    findings_.back() = {findings_.back().name, Status::wrong,
                        fmt::format("other results than one CPU thread's for '{}'", fmt::join(differing, "' and '")),
                        "do not trust this device; check for overclocking, and report it with this output"};
  }

  void examine_host() {
    check("build", std::string(io::how_to_optimise), [] {
      if (!io::is_optimised) throw Error(std::string(io::not_optimised));
      return "framelane " FRAMELANE_VERSION ", optimised";
    });
    findings_.push_back(
        {"cpu", Status::ok,
         fmt::format("{} vectors, cores: {}", cpu::row_functions().target, tbb::info::default_concurrency())});
    check_rate("cpu memory", " read and written", [] { return copy_bandwidth(Device::cpu()); });
    test(Device::cpu());
  }

  void examine_gpu(int index) {
    const std::string device = name(Device::cuda(index));
    const cuda::Gpu* gpu = nullptr;
    if (!check(device, "see nvidia-smi for what is using it", [&] {
          gpu = &cuda::Gpu::get(index);
          return fmt::format("{}, sm_{}, {} multiprocessors", gpu->name, gpu->architecture, gpu->multiprocessors);
        })) {
      return;
    }
    const bool can_compile = check(device + " nvrtc", "install it as this says; nothing runs on the GPU without it",
                                   [&] { return "version " + cuda::compiler_version(cuda::Target::of(*gpu)); });
    check_rate(device + " memory", " read and written", [&] { return copy_bandwidth(Device::cuda(index)); });
    for (const auto& [host, kind] : {std::pair{Memory::pinned, "pinned"}, {Memory::host, "pageable"}}) {
      const auto rate = std::bind_front(diagnosis::transfer_rate, std::cref(*gpu));
      check_rate(fmt::format("{} {} upload", device, kind), "", std::bind_front(rate, host, Memory::device));
      check_rate(fmt::format("{} {} download", device, kind), "", std::bind_front(rate, Memory::device, host));
    }
    // After the copies, since an idle link slows down.
    check(device + " pcie", "nvidia-smi -q shows it", [&] { return describe_link(*gpu); });
    check(device + " nvdec", fmt::format("it needs {}; without it video is decoded in software", video_libraries),
          [&] { return try_nvdec(*gpu); });
    check(device + " nvenc",
          fmt::format("it needs a GPU that has it, unlike the A100, H100 and H200, {}; without it x264 encodes",
                      video_libraries),
          [&] { return try_encoder(ValueKind::h264, index); });
    if (can_compile) test(Device::cuda(index));
  }

  void examine_codecs() {
    constexpr const char* remedy = "install a fuller FFmpeg, such as Debian's or Ubuntu's own";
    check("decoders", remedy, try_decoders);
    check("h264 encoder", remedy, [] { return try_encoder(ValueKind::h264, {}); });
    check("hevc encoder", remedy, [] { return try_encoder(ValueKind::hevc, {}); });
  }

  void examine_cameras() {
    const auto examine = [&](const char* kind, const char* remedy, auto find) {
      std::vector<io::FoundCamera> cameras;
      check(kind, remedy, [&] {
        cameras = find();
        if (cameras.empty()) throw Error("none was found");
        return fmt::format("found: {}", cameras.size());
      });
      for (const io::FoundCamera& camera : cameras) {
        check("camera " + camera.path, "mend what it says",
              [&] { return fmt::format("{}", fmt::join(camera.describe(), "\n")); });
      }
    };
    examine("v4l2 cameras", "plug one in, or give the container --device /dev/video0; test: needs none", io::find_v4l2);
    examine("aravis cameras", "check a GigE camera's power, subnet and the firewall, or a USB3 one's permissions",
            io::find_aravis);
  }

  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> doctor() { return Examination()(); }

std::string_view name(Finding::Status status) {
  return status == Status::ok ? "ok" : status == Status::missing ? "missing" : "wrong";
}

std::string to_json(std::span<const Finding> findings) {
  io::Json all = io::Json::object();
  for (const Finding& finding : findings) {
    io::Json& entry = all[finding.name] = {{"status", name(finding.status)}, {"detail", finding.detail}};
    if (finding.status != Status::ok) entry["remedy"] = finding.remedy;
    if (finding.bytes_per_second) entry["gb_per_s"] = io::rounded(*finding.bytes_per_second / 1e9);
  }
  return io::json_text(all, 2) + "\n";
}

}  // namespace framelane
