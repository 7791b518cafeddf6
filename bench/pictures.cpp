#include "pictures.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <opencv2/imgproc.hpp>

#include "cases.hpp"
#include "framelane/error.hpp"
#include "framelane/pipeline.hpp"

namespace framelane::bench {
namespace {

constexpr int tile_width = 768;
constexpr int tile_height = 512;
constexpr int motion_x = 9;
constexpr int motion_y = 7;

bool is_packed(Format format) { return format == Format::gray12p || format == Format::bayer_rggb12p; }

cv::Mat read_png(const std::filesystem::path& path) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&image, path.c_str()) != 0) {
    image.format = PNG_FORMAT_RGB;
    cv::Mat rgb = cv::Mat::zeros(static_cast<int>(image.height), static_cast<int>(image.width), CV_8UC3);
    if (png_image_finish_read(&image, nullptr, rgb.data, 0, nullptr) != 0) return rgb;
  }
  throw Error("cannot read " + path.string() + ": " + image.message);
}

std::vector<cv::Mat> read_photographs() {
  const char* corpus = std::getenv("FRAMELANE_CORPUS");
  if (corpus == nullptr || *corpus == '\0') return {};
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::path(corpus) / "kodak")) {
    if (entry.path().extension() == ".png") paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());

  std::vector<cv::Mat> photographs;
  for (const std::filesystem::path& path : paths) {
    cv::Mat photograph = read_png(path);
    if (photograph.rows > photograph.cols) photograph = photograph.t();
    cv::resize(photograph, photographs.emplace_back(), {tile_width, tile_height});
  }
  return photographs;
}

/// Coloured noise at several scales, weaker at the finer ones as in a photograph.
cv::Mat generate_texture() {
  cv::RNG random(1);
  cv::Mat sum(tile_height, tile_width, CV_32FC3, cv::Scalar::all(128));
  for (const int cell : {4, 16, 64}) {
    cv::Mat noise(tile_height / cell, tile_width / cell, CV_32FC3);
    random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(6 * std::sqrt(cell)));
    cv::resize(noise, noise, sum.size(), 0, 0, cv::INTER_CUBIC);
    sum += noise;
  }
  cv::Mat texture;
  sum.convertTo(texture, CV_8U);
  return texture;
}

void write_mosaic(const cv::Mat& rgb, cv::Mat mosaic) {
  for (int y = 0; y < rgb.rows; ++y) {
    for (int x = 0; x < rgb.cols; ++x) mosaic.at<std::uint8_t>(y, x) = rgb.at<cv::Vec3b>(y, x)[x % 2 + y % 2];
  }
}

/// The 12 bits are linear light above a black level, as a sensor gives.
void write_packed(const cv::Mat& bytes, const cv::Mat& packed) {
  const auto count = [&](int y, int x) {
    return black_of_12_bits + static_cast<int>(0.55 * (4095 - black_of_12_bits) *
                                               std::pow(bytes.at<std::uint8_t>(y, x) / 255.0, display_gamma));
  };
  for (int y = 0; y < bytes.rows; ++y) {
    for (int x = 0; x < bytes.cols; x += 2) {
      const int pair = count(y, x) | count(y, x + 1) << 12;
      std::memcpy(packed.data + y * packed.step + x / 2 * 3, &pair, 3);
    }
  }
}

Frame frame_of(const cv::Mat& rgb, const FrameType& type) {
  Frame frame(type);
  if (type.format == Format::nv12) {
    write_nv12(rgb, frame);
  } else if (type.format == Format::bayer_rggb8) {
    write_mosaic(rgb, mat_of(frame));
  } else if (is_packed(type.format)) {
    const cv::Mat mosaic(rgb.size(), CV_8U);
    write_mosaic(rgb, mosaic);
    write_packed(mosaic, mat_of(frame));
  } else if (type.format == Format::gray) {
    cv::cvtColor(rgb, mat_of(frame), cv::COLOR_RGB2GRAY);
  } else if (type.format == Format::rgb24) {
    rgb.copyTo(mat_of(frame));
  } else {
    // A blur gives words the levels between those of bytes.
    const std::string steps = depth_of(type.format) == CV_16U ? "convert rgb48le | blur 3 | convert " : "convert ";
    const Output output{.matrix = Matrix::bt709};
    Pipeline(steps + std::string(name(type.format)), {.outputs = {output}})
        .run(View::of({Format::rgb24, type.size}, rgb.data, static_cast<std::ptrdiff_t>(rgb.step)), frame);
  }
  return frame;
}

}  // namespace

Scene::Scene() : tiles_(read_photographs()), photographs_(!tiles_.empty()) {
  if (!photographs_) tiles_.push_back(generate_texture());
}

std::string Scene::description() const {
  return photographs_ ? "the Kodak photographs, tiled" : "a generated texture, as FRAMELANE_CORPUS has no photographs";
}

FramePair Scene::frames(const FrameType& type) const {
  if (last_[0].type() == type) return last_;
  const cv::Size size(type.size.width, type.size.height);
  const int columns = (size.width + motion_x) / tile_width + 1;
  const int rows = (size.height + motion_y) / tile_height + 1;
  cv::Mat scene(rows * tile_height, columns * tile_width, CV_8UC3);
  for (int i = 0; i < rows * columns; ++i) {
    const cv::Rect place(i % columns * tile_width, i / columns * tile_height, tile_width, tile_height);
    tiles_[i % tiles_.size()].copyTo(scene(place));
  }
  return last_ = {frame_of(scene({{0, 0}, size}), type), frame_of(scene({{motion_x, motion_y}, size}), type)};
}

int depth_of(Format format) {
  using enum Format;
  if (format == rgbpf32) return CV_32F;
  if (format == grays16 || format == rgbs16) return CV_16S;
  return format == gray12 || format == gray16le || format == rgb48le || format == bayer_rggb16 ? CV_16U : CV_8U;
}

int counts_a_level(Format format) { return depth_of(format) == CV_16U ? 257 : 1; }

bool is_yuv(Format format) { return format == Format::nv12 || format == Format::yuv420p || format == Format::yuyv422; }

cv::Mat mat_of(const View& view, int plane) {
  const PlaneShape shape = plane_shape(view.type, plane);
  const Format format = view.type.format;
  const int depth = depth_of(format);
  const int samples = static_cast<int>(shape.row_bytes) / CV_ELEM_SIZE1(depth);
  const int width = is_packed(format)                     ? samples
                    : shape.rows == view.type.size.height ? view.type.size.width
                                                          : view.type.size.width / 2;
  return {shape.rows, width, CV_MAKETYPE(depth, samples / width), view.planes[plane].data,
          static_cast<std::size_t>(view.planes[plane].stride)};
}

std::vector<cv::Mat> channels_of(const View& view) {
  std::vector<cv::Mat> all;
  if (view.type.format == Format::yuyv422) {
    all.resize(3);
    cv::extractChannel(mat_of(view), all[0], 0);
    for (const int chroma : {1, 2}) cv::extractChannel(mat_of(view).reshape(4), all[chroma], 2 * chroma - 1);
    return all;
  }
  for (int plane = 0; plane < plane_count(view.type.format); ++plane) {
    std::vector<cv::Mat> channels;
    cv::split(mat_of(view, plane), channels);
    all.insert(all.end(), channels.begin(), channels.end());
  }
  return all;
}

void unpack(const cv::Mat& packed, cv::Mat& words) {
  words.create(packed.rows, packed.cols / 3 * 2, CV_16U);
  cv::parallel_for_(
      {0, packed.rows},
      [&](const cv::Range& rows) {
        for (int y = rows.start; y < rows.end; ++y) {
          const std::uint8_t* in = packed.ptr(y);
          auto* out = words.ptr<std::uint16_t>(y);
          for (int x = 0; x < words.cols; x += 2, in += 3) {
            out[x] = in[0] | (in[1] & 15) << 8;
            out[x + 1] = in[1] >> 4 | in[2] << 4;
          }
        }
      },
      cv::getNumThreads());
}

void write_nv12(const cv::Mat& rgb, const View& nv12) {
  cv::Mat yuv;
  rgb.convertTo(yuv, CV_32F);
  cv::transform(yuv, yuv, cv::Matx34f(&rgb_to_yuv[0][0]));
  std::vector<cv::Mat> channels;
  cv::split(yuv, channels);
  cv::Mat chroma;
  cv::merge(&channels[1], 2, chroma);
  // Halving, a linear resize takes the mean of each 2×2 cell.
  for (const int plane : {0, 1}) {
    const cv::Mat to = mat_of(nv12, plane);
    cv::Mat resized;
    cv::resize(plane == 0 ? channels[0] : chroma, resized, to.size());
    resized.convertTo(to, CV_8U);
  }
}

}  // namespace framelane::bench
