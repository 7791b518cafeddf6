#include "support/pillow.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace framelane::test {
namespace {

namespace fs = std::filesystem;

/// Prints "WIDTH HEIGHT CHANNELS BYTES" on a line, and then the samples, for each file.
constexpr const char* reader = R"(
for name in sys.argv[1:]:
    image = ImageOps.exif_transpose(Image.open(name))
    if image.mode.startswith("I"):
        channels, width, data = 1, 2, image.convert("I").tobytes("raw", "I;16B")
        data = bytes(data[i ^ 1] for i in range(len(data)))
    else:
        has_alpha = "A" in image.mode or "transparency" in image.info
        mode = "RGBA" if has_alpha else "L" if image.mode in ("1", "L") else "RGB"
        channels, width, data = len(mode), 1, image.convert(mode).tobytes()
    sys.stdout.buffer.write(b"%d %d %d %d\n" % (*image.size, channels, width) + data)
)";

/// Replaces a file of bare samples with the picture that they make.
constexpr const char* writer = R"(
name, mode, width, height = sys.argv[1:]
Image.frombytes(mode, (int(width), int(height)), open(name, "rb").read()).save(name)
)";

std::string quoted(const std::string& word) {
  std::string text = " '";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

}  // namespace

std::string run_pillow(const std::string& script, const std::vector<std::string>& arguments) {
  std::string command = R"("${FRAMELANE_PYTHON:-python3}" -c)";
  command += quoted("import sys\nfrom PIL import Image, ImageOps\n" + script);
  for (const std::string& argument : arguments) command += quoted(argument);

  std::FILE* pipe = popen(command.c_str(), "r");  // NOLINT(cert-env33-c): every word is quoted
  if (pipe == nullptr) throw std::runtime_error("cannot run Python");
  std::string output;
  std::array<char, 1 << 16> buffer{};
  while (const std::size_t bytes = std::fread(buffer.data(), 1, buffer.size(), pipe)) {
    output.append(buffer.data(), bytes);
  }
  if (pclose(pipe) != 0) throw std::runtime_error("Python failed; FRAMELANE_PYTHON must name one that has Pillow");
  return output;
}

std::vector<cv::Mat> read_pictures(const std::vector<fs::path>& files) {
  std::istringstream output(run_pillow(reader, {files.begin(), files.end()}));
  std::vector<cv::Mat> pictures(files.size());
  for (cv::Mat& picture : pictures) {
    cv::Size size;
    int channels = 0;
    int bytes = 0;
    (output >> size.width >> size.height >> channels >> bytes).ignore();
    picture.create(size, bytes == 1 ? CV_8UC(channels) : CV_16UC(channels));
    output.read(picture.ptr<char>(), std::streamsize{size.area()} * channels * bytes);
  }
  return pictures;
}

cv::Mat read_picture(const fs::path& file) { return read_pictures({file}).front(); }

void write_picture(const fs::path& file, const cv::Mat& picture) {
  CV_Assert(picture.isContinuous() && (picture.depth() == CV_8U || picture.channels() == 1));
  const std::array modes{picture.depth() == CV_8U ? "L" : "I;16", "LA", "RGB", "RGBA"};
  std::ofstream(file, std::ios::binary) << std::string_view(picture.ptr<char>(), picture.total() * picture.elemSize());
  run_pillow(writer,
             {file, modes.at(picture.channels() - 1), fmt::to_string(picture.cols), fmt::to_string(picture.rows)});
}

}  // namespace framelane::test
