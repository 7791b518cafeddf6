#include "backend/cuda/nvrtc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sstream>

#include "framelane/error.hpp"

/// A function of this object's library, with the type that nvrtc.h gives it.
#define NVRTC(function) static_cast<decltype(&(function))>(library_.symbol(#function))

namespace framelane::cuda {
namespace {

struct Release {
  int major;
  int oldest_architecture;
  const char* wheel;
};

constexpr std::array releases{Release{13, 75, "nvidia-cuda-nvrtc"}, Release{12, 50, "nvidia-cuda-nvrtc-cu12"}};

/// The user's folders, those known to the build, and last an empty one that stands for the loader's own path.
std::vector<std::filesystem::path> search_folders() {
  const char* chosen = std::getenv("FRAMELANE_NVRTC_PATH");
  std::istringstream list(fmt::format("{}:{}", chosen != nullptr ? chosen : "", FRAMELANE_NVRTC_FOLDERS));
  std::vector<std::filesystem::path> folders;
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  folders.emplace_back();
  return folders;
}

/// Null if there is none, with a line added to `failures` for each place that was tried.
const Nvrtc* load(int major, std::string& failures) {
  static std::mutex mutex;
  // Never destroyed, because a thread may still be compiling while the process exits.
  static auto& loaded = *new std::map<int, Nvrtc>;

  const std::scoped_lock lock(mutex);
  if (const auto found = loaded.find(major); found != loaded.end()) return &found->second;
  for (const auto& folder : search_folders()) {
    try {
      return &loaded.try_emplace(major, folder / fmt::format("libnvrtc.so.{}", major)).first->second;
    } catch (const Error& error) {
      failures += fmt::format("\n  {}", error.what());
    }
  }
  return nullptr;
}

}  // namespace

const Nvrtc& Nvrtc::get(Target target) {
  if (target.architecture < releases.back().oldest_architecture) {
    throw Error(fmt::format("this GPU is sm_{}, and the oldest that can be used is sm_{}", target.architecture,
                            releases.back().oldest_architecture));
  }
  const Release* best = nullptr;
  std::string failures;
  for (const Release& release : releases) {
    if (release.major > target.newest_major || release.oldest_architecture > target.architecture) continue;
    if (const Nvrtc* nvrtc = load(release.major, failures)) return *nvrtc;
    if (best == nullptr) best = &release;
  }
  if (best == nullptr) {
    throw Error(fmt::format("the NVIDIA driver is for CUDA {}, and one for CUDA {} or later is needed",
                            target.newest_major, releases.back().major));
  }
  throw Error(
      fmt::format("compiling for sm_{0} needs NVRTC {1}, which was not found. Install the CUDA {1} toolkit or "
                  "the {2} wheel and add the folder of libnvrtc.so.{1} to FRAMELANE_NVRTC_PATH. These were tried:{3}",
                  target.architecture, best->major, best->wheel, failures));
}

// NVRTC opens its built-ins by their bare name and does not look beside itself, so they must be loaded already.
Nvrtc::Nvrtc(const std::filesystem::path& file)
    : library_(file),
      version_(ask_version()),
      builtins_(library_.folder() / fmt::format("libnvrtc-builtins.so.{}.{}", version_.first, version_.second)),
      architectures_(ask_architectures()) {}

std::string Nvrtc::architecture_option(int architecture) const {
  const auto newer = std::ranges::upper_bound(architectures_, architecture);
  if (newer == architectures_.begin()) {
    throw Error(fmt::format("NVRTC {}.{} cannot compile for sm_{}", version_.first, version_.second, architecture));
  }
  const int nearest = *std::prev(newer);
  return fmt::format("--gpu-architecture={}_{}", nearest == architecture ? "sm" : "compute", nearest);
}

std::string Nvrtc::compile(const std::string& source, std::span<const KernelHeader> headers,
                           std::span<const std::string> options) const {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const KernelHeader& header : headers) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  std::vector<const char*> arguments;
  for (const std::string& option : options) arguments.push_back(option.c_str());
  // NVRTC's own cache starts CUDA, which a child forked afterwards then cannot use.
  if (version_ >= std::pair(12, 9)) arguments.push_back("--no-cache");

  const auto destroy = [function = NVRTC(nvrtcDestroyProgram)](nvrtcProgram finished) { function(&finished); };
  nvrtcProgram program = nullptr;
  check(NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "kernel.cu", static_cast<int>(headers.size()), texts.data(),
                                  names.data()));
  const std::unique_ptr<_nvrtcProgram, decltype(destroy)> owner(program, destroy);

  const nvrtcResult status = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(arguments.size()), arguments.data());
  if (status != NVRTC_SUCCESS) {
    const std::string log = output(program, NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog));
    throw Error(fmt::format("NVRTC {}.{} could not compile a kernel ({}):\n{}", version_.first, version_.second,
                            NVRTC(nvrtcGetErrorString)(status), log.c_str()));
  }
  std::string cubin = output(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
  return cubin.empty() ? output(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX)) : cubin;
}

void Nvrtc::check(nvrtcResult status) const {
  if (status != NVRTC_SUCCESS) throw Error(fmt::format("NVRTC failed: {}", NVRTC(nvrtcGetErrorString)(status)));
}

std::pair<int, int> Nvrtc::ask_version() const {
  std::pair<int, int> version;
  check(NVRTC(nvrtcVersion)(&version.first, &version.second));
  return version;
}

std::vector<int> Nvrtc::ask_architectures() const {
  int count = 0;
  check(NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> architectures(count);
  check(NVRTC(nvrtcGetSupportedArchs)(architectures.data()));
  return architectures;
}

std::string Nvrtc::output(nvrtcProgram program, SizeQuery size_of, TextQuery text_of) const {
  std::size_t size = 0;
  check(size_of(program, &size));
  std::string text(size, '\0');
  if (size > 0) check(text_of(program, text.data()));
  return text;
}

}  // namespace framelane::cuda
