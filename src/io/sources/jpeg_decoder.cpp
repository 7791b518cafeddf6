#include "io/sources/jpeg_decoder.hpp"

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <vector>

// These need <cstdio> before them, and this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace framelane::io {
namespace {

constexpr std::uint8_t missing_grey = 128;
/// Cameras pad a scan with a few bytes. More than this means that the decoder lost its place.
constexpr int most_padding = 16;

struct Close {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

/// Whether the warning just given leaves every pixel right.
bool is_harmless(const jpeg_decompress_struct& jpeg) {
  const int code = jpeg.err->msg_code;
  if (code == JWRN_EXTRANEOUS_DATA) return jpeg.input_scan_number == 0 || jpeg.err->msg_parm.i[0] <= most_padding;
  return code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
}

/// Files hold inks inverted, as Photoshop writes them, so each is the share of light that it lets through.
void inks_to_rgb(const std::vector<std::uint8_t>& inks, std::uint8_t* rgb) {
  for (std::size_t i = 0; i < inks.size(); i += 4) {
    for (std::size_t c = 0; c < 3; ++c) *rgb++ = static_cast<std::uint8_t>((inks[i + c] * inks[i + 3] + 127) / 255);
  }
}

}  // namespace

struct JpegDecoder::State {
  explicit State(const std::filesystem::path& path) : file(std::fopen(path.c_str(), "rbe")) {
    jpeg.client_data = this;
    jpeg.err = jpeg_std_error(&errors);
    errors.error_exit = [](j_common_ptr common) {
      auto& state = *static_cast<State*>(common->client_data);
      state.keep_message();
      std::longjmp(state.escape, 1);  // NOLINT(cert-err52-cpp): an exception cannot be sure to pass through C
    };
    errors.emit_message = [](j_common_ptr common, int level) {
      auto& state = *static_cast<State*>(common->client_data);
      if (level < 0 && !is_harmless(state.jpeg)) state.keep_message();
    };
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { jpeg_destroy_decompress(&jpeg); }

  /// Returns whether the calls came to their end. They must own nothing, since a failure jumps out of them.
  template <class Calls>
  bool attempt(Calls calls) {
    if (setjmp(escape) != 0) return false;  // NOLINT(cert-err52-cpp)
    calls();
    return true;
  }

  void keep_message() {
    if (message[0] == '\0') errors.format_message(reinterpret_cast<j_common_ptr>(&jpeg), message.data());
  }

  std::unique_ptr<std::FILE, Close> file;
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  std::jmp_buf escape{};
  std::array<char, JMSG_LENGTH_MAX> message{};
  bool has_header = false;
};

JpegDecoder::JpegDecoder(const std::filesystem::path& path) : state_(std::make_unique<State>(path)) {
  state_->has_header = state_->file && state_->attempt([&] {
    jpeg_create_decompress(&state_->jpeg);
    jpeg_stdio_src(&state_->jpeg, state_->file.get());
    jpeg_read_header(&state_->jpeg, TRUE);
  });
}

JpegDecoder::~JpegDecoder() = default;

std::optional<FrameType> JpegDecoder::type() const {
  const jpeg_decompress_struct& jpeg = state_->jpeg;
  if (!state_->has_header || jpeg.data_precision != 8 || jpeg.out_color_space == JCS_UNKNOWN) return std::nullopt;
  return FrameType{jpeg.out_color_space == JCS_GRAYSCALE ? Format::gray : Format::rgb24,
                   {static_cast<int>(jpeg.image_width), static_cast<int>(jpeg.image_height)}};
}

Ratio JpegDecoder::aspect() const {
  const jpeg_decompress_struct& jpeg = state_->jpeg;
  if (jpeg.X_density == 0 || jpeg.Y_density == 0) return {};
  // Without a unit the two are a pixel's shape, as FFmpeg writes them. With one they count pixels, so they swap.
  const Ratio shape = to_ratio(static_cast<double>(jpeg.X_density) / jpeg.Y_density);
  return jpeg.density_unit == 0 ? shape : shape.inverse();
}

bool JpegDecoder::decode(const View& frame) {
  jpeg_decompress_struct& jpeg = state_->jpeg;
  const PlaneShape shape = plane_shape(frame.type, 0);
  const auto row = [&](std::ptrdiff_t y) { return frame.planes[0].data + y * frame.planes[0].stride; };
  std::vector<std::uint8_t> inks(jpeg.out_color_space == JCS_CMYK ? std::size_t{4} * jpeg.image_width : 0);
  state_->attempt([&] {
    jpeg_start_decompress(&jpeg);
    for (int y = 0; y < shape.rows; ++y) {
      std::uint8_t* target = inks.empty() ? row(y) : inks.data();
      jpeg_read_scanlines(&jpeg, &target, 1);
      inks_to_rgb(inks, row(y));
    }
    jpeg_finish_decompress(&jpeg);
  });
  const auto rows_read = static_cast<int>(jpeg.output_scanline);
  for (int y = rows_read; y < shape.rows; ++y) std::fill_n(row(y), shape.row_bytes, missing_grey);
  return rows_read > 0;
}

std::string JpegDecoder::damage() const { return state_->message.data(); }

}  // namespace framelane::io
