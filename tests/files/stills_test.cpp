#include <fmt/format.h>

#include "files/pictures.hpp"
#include "support/pillow.hpp"

namespace framelane::test {
namespace {

namespace fs = std::filesystem;
using Stills = PictureTest;

/// Runs a script in which `photo` is RGB noise of an odd size, and returns the files that it made.
std::vector<fs::path> saved_by(const std::string& script) {
  run_pillow("import random\nphoto = Image.frombytes('RGB', (37, 23), random.Random(1).randbytes(37 * 23 * 3))" +
             script);
  const std::vector<std::string> names = Workspace::files();
  return {names.begin(), names.end()};
}

TEST_P(Stills, EveryKindOfPngAndJpegIsWhatPillowReads) {
  const std::vector<fs::path> files = saved_by(R"(
for mode in "1", "L", "P", "RGB":
    photo.convert(mode).save(mode + ".png")
Image.merge("LA", photo.split()[:2]).save("LA.png")
Image.merge("RGBA", photo.split() + photo.split()[:1]).save("RGBA.png")
Image.frombytes("I;16", (37, 23), photo.tobytes()).save("deep.png")
photo.convert("P").save("clear.png", transparency=bytes(range(200)))
photo.save("a PNG.jpg", "PNG")
photo.save("a JPEG.png", "JPEG")
photo.convert("L").save("grey.jpg")
Image.merge("CMYK", photo.split() + photo.rotate(180).split()[:1]).save("cmyk.jpg")
photo.save("progressive.jpg", progressive=True)
photo.resize((1, 1)).save("dot.jpg")
for sampling in range(3):
    photo.save(f"{sampling}.jpg", subsampling=sampling)
)");
  const std::vector<cv::Mat> expected = read_pictures(files);
  ASSERT_EQ(files.size(), 17);
  for (std::size_t i = 0; i < files.size(); ++i) {
    EXPECT_TRUE(same_pixels(picture_of({files[i]}), expected[i], files[i] == "cmyk.jpg" ? 1 : 0)) << files[i];
  }
}

TEST_P(Stills, AnInterlacedPngIsNotTakenForInterlacedVideo) {
  make_clip("plain.png", 1);
  make_clip("-flags +ildct adam7.png", 1);
  ASSERT_EQ(read("adam7.png").at(28), 1);
  EXPECT_TRUE(same_pixels(picture_of({"adam7.png"}), read_picture("plain.png")));
}

TEST_P(Stills, EachExifOrientationIsTurnedUpright) {
  const std::vector<fs::path> files = saved_by(R"(
for orientation in range(1, 9):
    exif = Image.Exif()
    exif[0x112] = orientation
    exif.endian = "<>"[orientation % 2]
    for extension in "jpg", "png":
        photo.save(f"{orientation}.{extension}", exif=exif)
    photo.save(f"{orientation}.tif", tiffinfo={0x112: orientation})
)");
  ASSERT_EQ(files.size(), 24);
  const std::vector<cv::Mat> expected = read_pictures(files);
  for (std::size_t i = 0; i < files.size(); ++i) {
    // Versions of Pillow differ on TIFF, so the PNG with the same pixels stands in.
    EXPECT_TRUE(same_pixels(picture_of({files[i]}), expected[files[i].extension() == ".tif" ? i - 1 : i])) << files[i];
  }
  EXPECT_EQ(picture_of({"6.jpg"}).size(), cv::Size(23, 37));
}

TEST_P(Stills, BrokenExifDataCostsOnlyTheOrientation) {
  const std::vector<fs::path> files = saved_by(R"(
photo.save("0.jpg")
for i, data in enumerate([b"", b"MM\0*\xff\xff\xff\xff", b"II*\0\x08\0\0\0\xff\xff",
                          b"MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\x09\0\0"]):
    photo.save(f"{i + 1}.jpg", exif=b"Exif\0\0" + data)
)");
  const cv::Mat expected = read_picture("0.jpg");
  for (const fs::path& file : files) EXPECT_TRUE(same_pixels(picture_of({file}), expected)) << file;
}

TEST_P(Stills, OnlyThePhotographIsTakenFromAJpegWithOthersAfterIt) {
  make_clip("plain.jpg", 1);
  write("two.jpg", read("plain.jpg") + read("plain.jpg"));
  EXPECT_TRUE(same_bytes(frames_of({"two.jpg"}).bytes, frames_of({"plain.jpg"}).bytes));
}

TEST_P(Stills, AJpegThatIsCutShortGivesWhatIsThereAndFails) {
  make_clip("whole.png", 1, "320x240");
  run_pillow("photo = Image.open('whole.png')\nphoto.save('rows.jpg')\nphoto.save('scans.jpg', progressive=True)");
  const std::vector<cv::Mat> whole = read_pictures({"rows.jpg", "scans.jpg"});
  for (const std::string file : {"rows.jpg", "scans.jpg"}) {
    fs::resize_file(file, fs::file_size(file) * 2 / 3);
    EXPECT_TRUE(ends_with(shell(fmt::format("framelane run {} -o {{name}}.png --device {}", file, name(device()))), 1,
                          {file, "cut short", "Premature end"}));
  }
  const std::vector<cv::Mat> kept = read_pictures({"rows.png", "scans.png"});
  EXPECT_TRUE(same_pixels(kept[0].rowRange(0, 100), whole[0].rowRange(0, 100)));
  EXPECT_GT(cv::PSNR(kept[1], whole[1]), 25);
}

TEST_P(Stills, AnyNameIsRead) {
  make_clip("a.png", 1);
  make_clip("a.mov");
  const std::string expected = decoded("a.png");
  for (const char* name :
       {"12:30.png", "q%20done%d.png", "%d%d.png", "*.png", "[a].png", "été.JPG", "pipe:0", "bare"}) {
    fs::copy_file("a.png", name);
    EXPECT_TRUE(same_bytes(frames_of({name}).bytes, expected)) << name;
  }
  fs::copy_file("a.mov", "Clip 01 (50%).MOV");
  EXPECT_TRUE(same_bytes(frames_of({"Clip 01 (50%).MOV"}).bytes, decoded("a.mov")));
}

FRAMELANE_ON_EACH_DEVICE(Stills);

using PortableMaps = InWorkspace;

TEST_F(PortableMaps, MayHaveTheirHeaderOnOneLine) {
  write("a.pgm", "P5 3 2 255\nabcdef");
  write("b.ppm", "P6\t2 1 255 abcdef");
  for (const char* file : {"a.pgm", "b.ppm"}) EXPECT_EQ(ok(std::string("framelane run -o raw:- ") + file), "abcdef");
}

}  // namespace
}  // namespace framelane::test
