#pragma once

#include <filesystem>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

/// Picture files as Pillow sees them, through the Python that `FRAMELANE_PYTHON` names, or else `python3`.
///
/// Pictures are grey, RGB or RGBA. Pillow has 16 bits only for grey, and keeps the high byte of deep colour.
namespace framelane::test {

/// Upright, and RGBA if the file has any transparency. Starting Python is slow, so read many files at once.
[[nodiscard]] std::vector<cv::Mat> read_pictures(const std::vector<std::filesystem::path>& files);
[[nodiscard]] cv::Mat read_picture(const std::filesystem::path& file);

void write_picture(const std::filesystem::path& file, const cv::Mat& picture);

/// Runs a script for which `sys`, `Image` and `ImageOps` are imported. Returns its output, and throws if it fails.
std::string run_pillow(const std::string& script, const std::vector<std::string>& arguments = {});

}  // namespace framelane::test
