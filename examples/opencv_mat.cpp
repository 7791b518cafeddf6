// Runs a pipeline from one cv::Mat into part of another, with OpenCV as a step in the middle, and records the result.
//
//   example_opencv_mat edges.mp4

#include <framelane/framelane.hpp>
#include <iostream>
#include <opencv2/imgproc.hpp>

namespace fl = framelane;
using namespace fl::typed;

namespace {

// Neither of these copies a pixel.

fl::View view_of(const cv::Mat& mat, fl::Format format) {
  return fl::View::of({format, {mat.cols, mat.rows}}, mat.data, static_cast<std::ptrdiff_t>(mat.step));
}

cv::Mat mat_of(const fl::View& view, int type) {
  const auto [data, stride] = view.planes[0];
  return {view.type.size.height, view.type.size.width, type, data, static_cast<std::size_t>(stride)};
}

void equalise(const fl::View& frame, fl::Stream /*stream*/) {
  const cv::Mat grey = mat_of(frame, CV_8UC1);
  cv::equalizeHist(grey, grey);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw fl::UsageError("give a video's name");
  fl::Pipeline edges(gray() | call("equalise") | sobel() | convert(fl::Format::bgr24),
                     {.callbacks = {{"equalise", equalise}}});
  fl::Writer writer(argv[1], {.fps = 25});

  // The two halves of one picture, so their rows have gaps between them.
  const cv::Mat both(360, 1280, CV_8UC3);
  cv::Mat scene = both.colRange(0, 640);
  const cv::Mat result = both.colRange(640, 1280);

  for (int frame = 0; frame < 25; ++frame) {
    scene = cv::Scalar(60, 40, 20);
    cv::circle(scene, {80 + 20 * frame, 180}, 60, {70, 50, 30}, cv::FILLED);
    edges.run(view_of(scene, fl::Format::bgr24), view_of(result, fl::Format::bgr24));
    writer.write(view_of(both, fl::Format::bgr24));
  }
  writer.finish();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
