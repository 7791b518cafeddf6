#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

namespace framelane::test {

/// A video whose structure is a trap for whoever cuts or skips it.
struct Clip {
  std::string file;
  /// Makes it, in a shell that has `clip_tools`.
  std::string script;
  /// Whether decoding can begin anywhere but at its start.
  bool has_entries = true;
};

/// `avc` and `hevc` take the encoder's parameters and then ffmpeg's arguments. NVDEC takes their size.
inline const std::string clip_tools = R"(
  clip() { ffmpeg -v error -y -f lavfi -i testsrc2=s=${size:-176x144}:r=25 -frames:v ${frames:-100} "$@"; }
  avc() { clip -c:v libx264 -preset veryfast -x264-params keyint=10:scenecut=0:b-adapt=0:$1 "${@:2}"; }
  hevc() { clip -c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=10:$1 "${@:2}"; }
  remux() { ffmpeg -v error -y "${@:1:$#-1}" -c copy "${!#}"; }
)";

inline const std::vector<Clip> awkward_clips{
    {"closed.mp4", "avc bframes=3 closed.mp4"},
    {"no_b_frames.mkv", "avc bframes=0 no_b_frames.mkv"},
    {"b_frames.avi", "avc bframes=3 b_frames.avi"},
    {"open.mp4", "avc open-gop=1:bframes=3:keyint=12 open.mp4"},
    {"open.h264", "avc open-gop=1:bframes=3:keyint=12:ref=4 open.h264"},
    {"open.ts", "avc open-gop=1:bframes=2 open.ts"},
    {"cra.mp4", "hevc open-gop=1 cra.mp4"},
    {"cra.hevc", "hevc open-gop=1:temporal-layers=1 cra.hevc"},
    {"radl.mkv", "hevc open-gop=0:min-keyint=10:scenecut=0:radl=2 -pix_fmt yuv420p10le radl.mkv"},
    {"edit_list.mp4", "avc bframes=3 whole.mp4; remux -ss 0.5 -i whole.mp4 edit_list.mp4"},
    {"begins_open.mp4", "hevc open-gop=1 whole.mp4; remux -ss 0.5 -i whole.mp4 begins_open.mp4"},
    {"variable.mkv", "avc bframes=3 -vf 'setpts=N+7*floor(N/9)' -fps_mode passthrough variable.mkv"},
    // The second half's parameter sets differ, and are sent only once.
    {"sets.h264",
     "frames=50; avc cabac=0 a.mp4; avc ref=4:crf=35 b.mp4; "
     "for f in a b; do remux -i $f.mp4 -frames:v 1 $f.head.h264; "
     "remux -i $f.mp4 -bsf:v 'h264_mp4toannexb,filter_units=remove_types=7|8' $f.h264; done; "
     "cat a.head.h264 a.h264 b.head.h264 b.h264 >sets.h264"},
    {"sizes.h264", "frames=50; avc bframes=3 a.h264; size=208x160 avc bframes=1 b.h264; cat a.h264 b.h264 >sizes.h264"},
    {"sizes.hevc",
     "frames=50; hevc open-gop=1 a.hevc; size=208x160 hevc open-gop=0 b.hevc; cat a.hevc b.hevc >sizes.hevc"},
    {"refresh.mp4", "avc intra-refresh=1:bframes=0 refresh.mp4", false},
    {"one_group.mp4", "avc keyint=1000 one_group.mp4", false},
    {"mpeg4.avi", "clip -c:v mpeg4 -bf 2 mpeg4.avi", false}};

inline std::ostream& operator<<(std::ostream& out, const Clip& clip) { return out << clip.file; }

inline std::string name_of(const testing::TestParamInfo<Clip>& instance) {
  std::string name = instance.param.file;
  std::ranges::replace(name, '.', '_');
  return name;
}

}  // namespace framelane::test
