#!/usr/bin/env bash
# Times transcoding with a resize on the CPU, beside the ffmpeg command at the same codec settings and scaling method.
#
#   transcode.sh [VIDEO]    A 1080p video. Without one, the test scene is encoded first.
#
# FRAMELANE names the program, FRAMES limits the input (300) and ROUNDS says how many runs the best is taken of (3).
set -euo pipefail

framelane=${FRAMELANE:-framelane}
frames=${FRAMES:-300}
rounds=${ROUNDS:-3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

video=${1:-$work/scene.mp4}
(($# > 0)) || "$framelane" run test: 'h264 bitrate=8M' --device cpu --frames "$frames" -o "$video" 2>/dev/null

# timed NAME COMMAND... adds a line of elapsed, user and system seconds to the file NAME.
timed() {
  local TIMEFORMAT='%R %U %S'
  rm -f "$work/$1.mp4"
  { time "${@:2}" "$work/$1.mp4" 2>"$work/errors"; } 2>>"$work/$1" || { cat "$work/errors" >&2 && exit 1; }
}

# The elapsed and processor seconds of the fastest run.
best() { sort -n "$work/$1" | awk 'NR == 1 { print $1, $2 + $3 }'; }

shape_of() {
  ffprobe -v error -select_streams v -count_packets -show_entries stream=codec_name,width,height,nb_read_packets \
    -of csv=p=0 "$work/$1.mp4"
}

# compare SIZE METHOD FFMPEG_METHOD STEP FFMPEG_CODEC PRESET
compare() {
  local size=$1 method=$2 flags=$3 step=$4 codec=$5 preset=$6 round
  rm -f "$work"/{ours,theirs}
  for ((round = 0; round < rounds; round++)); do
    timed ours "$framelane" run "$video" "resize $size method=$method | $step quality=23 preset=$preset" \
      --device cpu --frames "$frames" -o
    timed theirs ffmpeg -nostdin -v error -i "$video" -frames:v "$frames" -vf "scale=$size:flags=$flags" \
      -c:v "$codec" -crf 23 -preset "$preset" -c:a copy
  done

  # Two encodes of nearly the same pixels differ by about as much as either does from them.
  local psnr
  psnr=$(ffmpeg -nostdin -i "$work/ours.mp4" -i "$work/theirs.mp4" -an -lavfi psnr -f null - 2>&1 |
    sed -n 's/.*PSNR.* average:\([0-9.inf]*\).*/\1/p')
  if [[ $(shape_of ours) != "$(shape_of theirs)" ]] || [[ $psnr != inf && ${psnr%.*} -lt 35 ]]; then
    echo "the outputs differ: $(shape_of ours) against $(shape_of theirs), at $psnr dB" >&2
    exit 1
  fi
  echo "$(best ours) $(best theirs) $(stat -c %s "$work/ours.mp4" "$work/theirs.mp4" | xargs) $psnr" |
    awk -v name="$size $method, $step $preset" '{
      printf "%-34s %7.2f (%6.1f) %7.2f (%6.1f) %7.2fx %7.2f %7.1f\n", name, $1, $2, $3, $4, $3 / $1, $5 / $6, $7 }'
}

echo "Seconds for up to $frames frames on $(nproc) cores, start-up included, with processor seconds in brackets"
printf '%-34s %16s %16s %8s %7s %7s\n' '' framelane ffmpeg speed size dB
compare 1280x720 area area h264 libx264 veryfast
compare 1280x720 area area h264 libx264 ultrafast
compare 640x360 area area h264 libx264 veryfast
compare 3840x2160 linear bilinear h264 libx264 ultrafast
compare 640x360 area area hevc libx265 ultrafast
