#!/usr/bin/env bash
# Times a video into numbered JPEG files, beside the ffmpeg command's fastest ways, with start-up left out for both.
#
#   stills.sh [VIDEO]    A 1080p video of at least FRAMES frames (1200). Without one, the test scene is encoded first.
#
# FRAMELANE names the program.
set -euo pipefail

framelane=${FRAMELANE:-framelane}
frames=${FRAMES:-1200}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

video=${1:-$work/scene.mp4}
(($# > 0)) || "$framelane" run test: 'h264 bitrate=8M' --device cpu --frames "$frames" -o "$video" 2>/dev/null

ours() { "$framelane" run "$video" 'jpeg quality=75' --device "$1" --frames "$2" -o "$work/out/%05d.jpg"; }

# The standard tables, and no conversion of colour, which framelane does make.
theirs() {
  ffmpeg -nostdin -v error -hwaccel "$1" -i "$video" -frames:v "$2" -q:v 5 -huffman default -strict unofficial \
    -pix_fmt yuv420p -start_number 0 "$work/out/%05d.jpg"
}

# seconds COMMAND ARGUMENT COUNT checks that the command writes that many files.
seconds() {
  local TIMEFORMAT=%R
  rm -rf "$work/out" && mkdir "$work/out"
  { time "$@" 2>"$work/errors"; } 2>&1 || { cat "$work/errors" >&2 && exit 1; }
  [[ $(find "$work/out" -name '*.jpg' | wc -l) == "$3" ]] || { echo "$1 did not write $3 files" >&2 && exit 1; }
}

# row NAME COMMAND ARGUMENT takes the time of a few frames off that of all.
row() {
  local few=$((frames / 10)) short long psnr
  seconds "$2" "$3" 1 >/dev/null
  short=$(seconds "$2" "$3" "$few")
  long=$(seconds "$2" "$3" "$frames")
  psnr=$(ffmpeg -nostdin -i "$work/out/00000.jpg" -i "$video" -frames:v 1 -f null - \
    -lavfi '[0]scale=out_range=tv,format=yuv420p[still];[still][1]psnr' 2>&1 | sed -n 's/.*PSNR y:\([0-9.]*\).*/\1/p')
  awk -v name="$1" -v bytes="$(stat -c %s "$work/out/00000.jpg")" \
    "BEGIN { printf \"%-28s %8.0f %10d\\n\", name, ($frames - $few) / ($long - $short), bytes }"
  # The two differ in their colour matrix, so this can tell only a wrong picture from a right one.
  ((${psnr%.*} >= 25)) || { echo "the first file is not the first frame" >&2 && exit 1; }
}

echo "Frames a second over $frames frames on $(nproc) cores, and the first file"
printf '%-28s %8s %10s\n' '' frames/s bytes
row 'framelane, CPU' ours cpu
row 'ffmpeg' theirs none
if "$framelane" run test: --size 64x64 --frames 1 --device cuda 2>/dev/null; then
  row 'framelane, GPU' ours cuda
  row 'ffmpeg, decoding on NVDEC' theirs cuda
fi
