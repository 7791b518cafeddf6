#include <gmock/gmock.h>

#include <random>

#include "framelane/error.hpp"
#include "framelane/pipeline.hpp"
#include "framelane/steps.hpp"
#include "support/frames.hpp"

namespace framelane::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using enum Format;

constexpr FrameType vga{rgb24, {640, 480}};

template <class Work>
std::string refusal(Work work) {
  try {
    (void)work();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "no error";
}

std::string error_of(std::string_view text, const FrameType& input = vga) {
  return refusal([&] { return Pipeline(text).output_types(input); });
}

/// The text above an error's carets.
std::string marked(const std::string& error) {
  const std::size_t carets = error.rfind('\n');
  if (carets == std::string::npos) return error;
  const std::size_t line = error.rfind('\n', carets - 1);
  const std::size_t first = error.find('^', carets);
  return error.substr(line + first - carets, error.size() - first);
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST(Language, DeliversThePictureThatGoesIntoAStream) {
  const std::string text = "resize 320x120 | h264 | @small; @in | gray | hevc";
  const Output h264{.kinds = {ValueKind::h264}};
  const Pipeline pipeline(text, {.outputs = {Output{}, h264}});
  EXPECT_THAT(pipeline.output_types(vga),
              testing::ElementsAre(FrameType{gray, {640, 480}}, FrameType{rgb24, {320, 120}}));
  EXPECT_THAT(pipeline.output_aspects(vga, 3), testing::ElementsAre(3, 1.5));
  EXPECT_EQ(marked(refusal([&] { return Pipeline(text, {.outputs = {{"small"}}}); })), "h264");
  EXPECT_EQ(marked(refusal([&] { return Pipeline("gray | sobel", {.outputs = {h264}}); })), "sobel");
}

TEST(Language, TakesTextAsPeopleTypeIt) {
  const auto meaning = [](std::string_view text) { return Pipeline(text).explain(vga); };
  const std::string plain = meaning("matrix 1,0,0,0,1,0,0,0,2 | erode 3 shape=cross");
  for (const char* text : {
           "matrix 1,0,0,0,1,0,0,0,2|erode 3 shape=cross;",
           "\xef\xbb\xbf# A comment; with | signs\r\nmatrix 1,0,0,0,1,0,0,0,2\r\n\t| erode 3 shape=cross#\r\n",
           "matrix 1, 0, 0,  # red\n 0 ,1 , 0,\n 0,0,2 |\n erode 3\n shape = cross",
           ";; @in | matrix 1,0,0,0,1,0,0,0,2 \\\n | @a-1; @a-1 | erode\xc2\xa0"
           "3 shape=cross | @b_2; @b_2",
       }) {
    EXPECT_EQ(meaning(text), plain) << text;
  }
  EXPECT_EQ(meaning(" # nothing\n"), meaning(""));
}

TEST(Language, OutputsTakeNamedValuesOrTheLast) {
  const Pipeline pipeline("gray | @grey | resize 320x | @small; crop 10x10; @grey | resize x48",
                          {.outputs = {{}, {.name = "small"}, {.name = "grey"}, {.name = "in"}}});
  EXPECT_THAT(pipeline.output_types(vga), testing::ElementsAre(FrameType{gray, {64, 48}}, FrameType{gray, {320, 240}},
                                                               FrameType{gray, vga.size}, vga));
  EXPECT_EQ(Pipeline("gray; crop 10x10").output_types(vga).front(), (FrameType{rgb24, {10, 10}}));
  EXPECT_THAT(refusal([] { return Pipeline("gray | @mask", {.outputs = {{.name = "maks"}}}); }),
              HasSubstr("did you mean '@mask'"));
}

TEST(Language, ExplainsEachResultInItsCounts) {
  EXPECT_THAT(Pipeline("debayer | convert nv12").explain({bayer_rggb12, {1920, 1080}}),
              AllOf(HasSubstr("rgb48le 1920x1080, counts 0 to 4095"),
                    HasSubstr("nv12 1920x1080, BT.709, limited range, chroma centred")));
}

TEST(Mistakes, GetACaretTheNearestNameAndTheLegalValues) {
  EXPECT_EQ(error_of("gray | erode 3 shape=elipse"),
            "shape cannot be 'elipse' (did you mean 'ellipse'?); use rect, cross or ellipse\n"
            "  gray | erode 3 shape=elipse\n"
            "                       ^^^^^^");
}

TEST(Mistakes, AreNamedAndPointedAt) {
  struct Mistake {
    const char* text;
    const char* marked;
    const char* message;
  };
  for (const Mistake& mistake : std::initializer_list<Mistake>{
           {"gray | sobol", "sobol", "did you mean 'sobel'"},
           {"Grey", "Grey", "did you mean 'gray'"},
           {"thresh 9", "thresh", "did you mean 'threshold'"},
           {"emboss 3", "emboss", "unknown step 'emboss'; use convert, gray,"},
           {"gray |", "|", "a step is missing after '|'"},
           {"| gray", "|", "a step is missing before '|'"},
           {"gray sobel", "sobel", "put '|' before 'sobel'"},
           {"diff\nthreshold 9", "threshold", "put '|' before 'threshold'"},
           {"erode 3 @mask", "@mask", "put '|' before '@mask'"},
           {"@in gray", "gray", "put '|' before 'gray'"},
           {"gray 3", "3", "gray takes no value"},
           {"invert size=3", "size", "invert has no parameters"},
           {"erode", "erode", "erode needs its size"},
           {"erode=3", "=", "as in 'erode 5'"},
           {"erode 3 5", "5", "one value too many"},
           {"erode 3 cross", "cross", "write shape=cross"},
           {"erode 3 tims=2", "tims", "did you mean 'times'"},
           {"erode 3 size=5", "size", "size is given twice"},
           {"erode 3 times=", "=", "a value is missing after '='"},
           {"erode 3 times=2 =4", "=", "name is missing"},
           {"erode 0", "0", "from 1 to 255 pixels"},
           {"erode 3x", "3x", "N or WxH"},
           {"erode 3x256", "3x256", "past the limit of 255 pixels"},
           {"erode 99999999999999999999", "99999999999999999999", "past the limit of 255 pixels"},
           {"erode 129 times=2", "2", "spans 257 pixels, which is past the limit of 255"},
           {"erode 3 times=1.5", "1.5", "a whole number from 1 to 254"},
           {"threshold -1", "-1", "from 0 to 65535 or otsu"},
           {"threshold ostu", "ostu", "did you mean 'otsu'"},
           {"threshold 256", "256", "use 0 to 255"},
           {"gamma nan", "nan", "a number from 0.1 to 10 or srgb"},
           {"convert nv21", "nv21", "did you mean 'nv12'"},
           {"convert rgb24 matrix=709", "709", "only YUV formats"},
           {"convert gray range=limited", "limited", "always full range"},
           {"matrix 1,2,3", "1,2,3", "needs 9 numbers"},
           {"matrix 1,,2", "1,,2", "numbers with commas"},
           {"matrix 1,0,0,0,1,0,0,0,17", "1,0,0,0,1,0,0,0,17", "from -16 to 16"},
           {"resize", "resize", "either a size"},
           {"resize 9x9 short=9", "9", "either a size"},
           {"resize 1280", "1280", "WxH, or Wx or xH"},
           {"resize 0x9", "0x9", "no pixels"},
           {"resize 32769x", "32769x", "past the limit of 32768 pixels a side"},
           {"resize 20000x20000", "20000x20000", "past the limit of 250 million pixels"},
           {"resize x30000", "resize x30000", "past the limit of 32768 pixels a side"},
           {"crop 641x2", "641x2", "does not fit in a picture of 640x480"},
           {"crop 600x400 y=81", "81", "use y from 0 to 80"},
           {"gray | debayer", "debayer", "needs a mosaic, and is given gray"},
           {"@maks; gray | @mask", "@maks", "unknown value '@maks'; use @in"},
           {"gray | @mask; diff @maks", "@maks", "did you mean '@mask'"},
           {"gray | @in", "@in", "already names a value"},
           {"gray | @", "@", "is not a name"},
           {"diff in", "in", "use @name"},
           {"resize 9x9 | diff @in", "@in", "@in is 640x480 and its input 9x9"},
       }) {
    const std::string error = error_of(mistake.text);
    EXPECT_THAT(error, HasSubstr(mistake.message)) << mistake.text;
    EXPECT_EQ(marked(error), mistake.marked) << error;
  }
}

TEST(Mistakes, ShowOnlyTheirLineWithTheCaretInPlace) {
  EXPECT_THAT(error_of("gray # é\r\n\t| sobol\r\n| erode 3"),
              AllOf(StartsWith("line 2: "), EndsWith("\n   | sobol\n     ^^^^^")));
  EXPECT_THAT(error_of("\xef\xbb\xbfgray |\xc2\xa0été"), EndsWith("\n  gray |\xc2\xa0été\n         ^^^"));
  EXPECT_THAT(error_of("gray | \x1b[2J"), Not(HasSubstr("\x1b")));

  const std::string error = error_of(repeated("gray | ", 200) + "sobol" + repeated(" | gray", 200));
  EXPECT_EQ(marked(error), "sobol");
  // The list of steps comes on top, and grows with them.
  std::size_t list = 0;
  for (const StepInfo& info : steps()) list += info.name.size() + 2;
  EXPECT_LT(error.size(), list + 300);
  EXPECT_LT(error_of(std::string(100'000, 'a')).size(), list + 300);
}

TEST(Limits, AreReachedAndThenRefusedByName) {
  EXPECT_EQ(error_of(repeated("open 5 shape=cross | ", 255) + "gray"), "no error");
  EXPECT_THAT(error_of(repeated("gray | ", 256) + "gray"), HasSubstr("past the limit of 256 steps"));
  EXPECT_EQ(error_of("close 255 shape=ellipse | resize 32768x7629"), "no error");
  EXPECT_THAT(error_of(repeated("open 255 shape=ellipse | ", 20) + "gray"), HasSubstr("operations on each pixel"));
}

TEST(Mistakes, JumbledWordsRunOrAreRefused) {
  const std::vector<std::string> words{
      "gray", "erode", "resize",       "crop", "diff", "convert", "matrix", "nv12", "3",   "4x5",
      "x2",   "x",     "times",        "=",    ",",    "|",       "|",      ";",    "@in", "@a",
      "#",    "\n",    "\xef\xbb\xbf", "\x80", "\\"};
  const Frame input = random_frame({yuyv422, {7, 6}});
  std::mt19937 random(3);
  int ran = 0;
  for (int turn = 0; turn < 5000; ++turn) {
    std::string text;
    for (auto left = random() % 7; left > 0; --left)
      text += words[random() % words.size()] + (random() % 8 == 0 ? "" : " ");
    const std::string error = refusal([&] { return Pipeline(text, {.threads = 1})(input); });
    ran += error == "no error" ? 1 : 0;
    EXPECT_TRUE(error == "no error" || error.ends_with('^')) << error;
  }
  EXPECT_GT(ran, 500);
}

TEST(Outputs, TakeTheFormatThatLosesLeast) {
  const auto chosen = [](Format input, std::vector<Format> formats) {
    return Pipeline("", {.outputs = {{.formats = std::move(formats)}}}).output_types({input, {9, 9}}).front().format;
  };
  const std::vector<Format> png{gray, gray16le, rgb24, rgba, rgb48le, rgba64le};
  EXPECT_EQ(chosen(gray12, png), gray16le);
  EXPECT_EQ(chosen(bgr0, png), rgb24);
  EXPECT_EQ(chosen(bgra, png), rgba);
  EXPECT_EQ(chosen(nv12, png), rgb24);
  EXPECT_EQ(chosen(p010le, png), rgb48le);
  EXPECT_EQ(chosen(bayer_rggb12, png), rgb48le);
  EXPECT_EQ(chosen(bayer_rggb12, {rgb48le, bayer_bggr16, bayer_rggb16}), bayer_rggb16);
  EXPECT_EQ(chosen(rgb24, {gray, yuv420p, yuv444p}), yuv444p);
  EXPECT_EQ(chosen(yuyv422, {rgb24, yuv444p, yuv422p, yuv420p}), yuv422p);
  EXPECT_EQ(chosen(gray, {yuv444p, nv12, yuv420p}), nv12);
  EXPECT_EQ(chosen(yuv420p, {nv12, yuv420p}), yuv420p);
}

TEST(Outputs, KeepTheValuesColourUnlessTold) {
  const FrameType input{nv12, {9, 9}, {Matrix::bt2020, Range::unspecified, Siting::top_left}};
  const auto colour_for = [&](const Output& output) {
    return Pipeline("", {.outputs = {output}}).output_types(input).front().colour;
  };
  EXPECT_EQ(colour_for({.formats = {yuv420p}}), (Colour{Matrix::bt2020, Range::limited, Siting::top_left}));
  EXPECT_EQ(colour_for({.range = Range::full}), (Colour{Matrix::bt2020, Range::full, Siting::top_left}));
  EXPECT_EQ(colour_for({.matrix = Matrix::bt601}), (Colour{Matrix::bt601, Range::limited, Siting::top_left}));
  EXPECT_EQ(colour_for({.formats = {rgb24}, .matrix = Matrix::bt601}), Colour{});
}

TEST(Formats, AreReadByTheirOwnNamesAndGenICams) {
  for (const Format format : formats()) EXPECT_EQ(parse_format(name(format)), format);
  EXPECT_EQ(parse_format("Mono8"), gray);
  EXPECT_EQ(parse_format("Mono16"), gray16le);
  EXPECT_EQ(parse_format("BayerRG12"), bayer_rggb12);
  EXPECT_EQ(parse_format("BayerGR8"), bayer_grbg8);
  EXPECT_EQ(parse_format("BayerGB10"), bayer_gbrg10);
  EXPECT_EQ(parse_format("BayerBG16"), bayer_bggr16);
  EXPECT_EQ(parse_format("BGR8"), bgr24);
  EXPECT_EQ(parse_format("bayer_rggb16le"), bayer_rggb16);
  EXPECT_THAT(refusal([] { return parse_format("mono8"); }), HasSubstr("did you mean 'Mono8'"));
}

TEST(Sizes, AreReadOrRefused) {
  EXPECT_EQ(parse_size("1920x1080"), (Size{1920, 1080}));
  for (const char* text : {"", "1920", "1920x", "x", "19 x10", "1x2x3", "1.5x2"}) {
    EXPECT_THAT(refusal([&] { return parse_size(text); }), HasSubstr("is not a size")) << text;
  }
  EXPECT_THAT(refusal([] { return parse_size("-4x4"); }), HasSubstr("no pixels"));
  EXPECT_THAT(refusal([] { return parse_size("4294967297x1"); }), HasSubstr("32768 pixels a side"));
}

}  // namespace
}  // namespace framelane::test
