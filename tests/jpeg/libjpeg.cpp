#include "jpeg/libjpeg.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

// This needs <cstdio> before it.
#include <jpeglib.h>

namespace framelane::test {
namespace {

std::string message_of(j_common_ptr common) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  common->err->format_message(common, text.data());
  return text.data();
}

jpeg_error_mgr* strict(jpeg_error_mgr& errors) {
  jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr common) { throw std::runtime_error("libjpeg: " + message_of(common)); };
  errors.emit_message = [](j_common_ptr common, int level) {
    if (level < 0) ADD_FAILURE() << "libjpeg warns: " << message_of(common);
  };
  return &errors;
}

struct Reader {
  explicit Reader(std::span<const std::uint8_t> file) {
    jpeg.err = strict(errors);
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file.data(), file.size());
    jpeg_read_header(&jpeg, TRUE);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { jpeg_destroy_decompress(&jpeg); }

  /// The size, and each component's sampling and steps.
  [[nodiscard]] std::vector<int> description() const {
    std::vector<int> all{static_cast<int>(jpeg.image_width), static_cast<int>(jpeg.image_height)};
    for (const jpeg_component_info& component : std::span(jpeg.comp_info, jpeg.num_components)) {
      const auto& steps = jpeg.quant_tbl_ptrs[component.quant_tbl_no]->quantval;
      all.insert(all.end(), {component.h_samp_factor, component.v_samp_factor});
      all.insert(all.end(), std::begin(steps), std::end(steps));
    }
    return all;
  }

  std::vector<JCOEF> levels(bool with_edges) {
    jvirt_barray_ptr* planes = jpeg_read_coefficients(&jpeg);
    std::vector<JCOEF> all;
    for (int c = 0; c < jpeg.num_components; ++c) {
      const jpeg_component_info& component = jpeg.comp_info[c];
      const auto counted = [&](JDIMENSION blocks, int to_an_mcu) {
        return with_edges ? blocks : (blocks - 1) / to_an_mcu * to_an_mcu;
      };
      for (JDIMENSION y = 0; y < counted(component.height_in_blocks, component.v_samp_factor); ++y) {
        JBLOCKROW row = *jpeg.mem->access_virt_barray(reinterpret_cast<j_common_ptr>(&jpeg), planes[c], y, 1, FALSE);
        for (JDIMENSION x = 0; x < counted(component.width_in_blocks, component.h_samp_factor); ++x) {
          all.insert(all.end(), std::begin(row[x]), std::end(row[x]));
        }
      }
    }
    return all;
  }

  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{};
};

}  // namespace

cv::Mat decoded_jpeg(std::span<const std::uint8_t> file) {
  Reader reader(file);
  jpeg_decompress_struct& jpeg = reader.jpeg;
  jpeg_start_decompress(&jpeg);
  cv::Mat picture(static_cast<int>(jpeg.output_height), static_cast<int>(jpeg.output_width),
                  CV_8UC(jpeg.output_components));
  for (int y = 0; y < picture.rows; ++y) {
    JSAMPROW row = picture.ptr(y);
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_decompress(&jpeg);
  EXPECT_EQ(jpeg.src->bytes_in_buffer, 0) << "bytes follow the end of the image";
  return picture;
}

int restart_interval_of(std::span<const std::uint8_t> file) {
  return static_cast<int>(Reader(file).jpeg.restart_interval);
}

Bytes libjpeg_file(const cv::Mat& picture, int quality, cv::Size blocks, int restart_interval) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = strict(errors);
  jpeg_create_compress(&jpeg);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &memory, &size);
  jpeg.image_width = picture.cols;
  jpeg.image_height = picture.rows;
  jpeg.input_components = picture.channels();
  jpeg.in_color_space = picture.channels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, quality, TRUE);
  jpeg.comp_info[0].h_samp_factor = blocks.width;
  jpeg.comp_info[0].v_samp_factor = blocks.height;
  jpeg.restart_interval = restart_interval;
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < picture.rows; ++y) {
    auto* row = const_cast<JSAMPROW>(picture.ptr(y));
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(memory, std::free);
  return {memory, memory + size};
}

testing::AssertionResult same_levels(std::span<const std::uint8_t> actual, std::span<const std::uint8_t> expected,
                                     bool with_edges) {
  Reader ours(actual);
  Reader theirs(expected);
  if (ours.description() != theirs.description()) return testing::AssertionFailure() << "the headers differ";
  const std::vector<JCOEF> got = ours.levels(with_edges);
  const std::vector<JCOEF> wanted = theirs.levels(with_edges);
  std::size_t differing = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (std::abs(got[i] - wanted[i]) > 1) {
      return testing::AssertionFailure() << "level " << i % 64 << " of block " << i / 64 << " is " << got[i] << " for "
                                         << wanted[i];
    }
    differing += got[i] != wanted[i] ? 1 : 0;
  }
  // libjpeg rounds to eighths first, so with steps of 1 it goes the other way for one level in 16.
  if (differing > got.size() / 10 + 16) {
    return testing::AssertionFailure() << differing << " of " << got.size() << " levels differ by one";
  }
  return testing::AssertionSuccess();
}

}  // namespace framelane::test
