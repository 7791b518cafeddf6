#!/usr/bin/env bash
# Times whole commands that take one 1820x2570 JPEG through `gray | sobel` to another, start-up included.
#
#   photo.sh [PICTURE]    It is resized first. Without one, the test scene is.
#
# FRAMELANE names the program, and python3 needs cv2.
set -euo pipefail

framelane=${FRAMELANE:-framelane}
python=$(python3 -c 'import sys; print(sys.executable)') # Not a version manager's wrapper, which takes its own time.
rounds=15
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONDONTWRITEBYTECODE # It would compile NumPy for every run.

"$framelane" run "${1:-test:}" 'resize 1820x2570 | jpeg sampling=420' --frames 1 -o "$work/in.jpg" 2>/dev/null

with_framelane() { "$framelane" run "$work/in.jpg" 'gray | sobel' --device auto -o "$1" 2>/dev/null; }
with_ffmpeg() { ffmpeg -nostdin -v error -i "$work/in.jpg" -vf format=gray,sobel -q:v 3 -huffman default "$1"; }
with_opencv() {
  "$python" -c '
import sys, cv2
gray = cv2.imread(sys.argv[1], cv2.IMREAD_GRAYSCALE)
x, y = (cv2.convertScaleAbs(cv2.Sobel(gray, cv2.CV_16S, dx, 1 - dx)) for dx in (1, 0))
cv2.imwrite(sys.argv[2], cv2.add(x, y), [cv2.IMWRITE_JPEG_QUALITY, 90])' "$work/in.jpg" "$1"
}

ways=(framelane ffmpeg opencv)
for ((round = 0; round < rounds; ++round)); do
  for way in "${ways[@]}"; do
    rm -f "$work/$way.jpg"
    began=${EPOCHREALTIME/[.,]/}
    "with_$way" "$work/$way.jpg"
    echo $((${EPOCHREALTIME/[.,]/} - began)) >>"$work/$way.times"
  done
done

echo "Milliseconds for the whole command on $(nproc) cores, as the median of $rounds, and dB against OpenCV's file"
for way in "${ways[@]}"; do
  psnr=$(ffmpeg -nostdin -i "$work/$way.jpg" -i "$work/opencv.jpg" -f null - \
    -lavfi '[0]format=gray[a];[1]format=gray[b];[a][b]psnr' 2>&1 | sed -n 's/.*PSNR y:\([0-9a-z]*\).*/\1/p')
  printf '%-10s %6d %4s\n' "$way" $(($(sort -n "$work/$way.times" | sed -n "$((rounds / 2 + 1))p") / 1000)) "$psnr"
  # ffmpeg's Sobel has another norm, so this can tell only a wrong picture from a right one.
  [[ $psnr == inf ]] || ((psnr >= 20)) || { echo "that is another picture" >&2 && exit 1; }
done
