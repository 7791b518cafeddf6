#!/usr/bin/env bash
# Records and shows a 1080p60 Bayer scene at 4K, and prints the drops and the latencies: as it is, with each buffer swap
# blocking for 100 ms, and with browsers that stop reading.
#
#   live.sh [SECONDS...]    How long each of the three runs (60, 20, 20). It needs a display.
#
# FRAMELANE names the program, which has the tests' slow_swap beside it.
set -euo pipefail

framelane=$(command -v "${FRAMELANE:-framelane}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# record TITLE SECONDS OPTION... checks the count of frames in the file with ffprobe.
record() {
  local frames=$(($2 * 60))
  echo "$1"
  "$framelane" run test: 'debayer | resize 3840x2160' --format bayer_rggb8 --size 1920x1080 --fps 60 --live \
    --frames "$frames" --overwrite -o "$work/take.mp4" -o window "${@:3}" 2>&1 | tee "$work/log" | sed "s|$work/||"
  echo "  $(ffprobe -v error -count_packets -show_entries stream=nb_read_packets -of csv=p=0 "$work/take.mp4")" \
    "of $frames frames are in the file"
}

# The server lets a silent client go after two seconds, so another comes every second.
stall() {
  local port client
  until port=$(sed -n 's|.*page is at http://127.0.0.1:\([0-9]*\)/|\1|p' "$work/log") && [[ $port ]]; do sleep 0.1; done
  while exec {client}<>"/dev/tcp/127.0.0.1/$port"; do
    printf 'GET /stream/0.mjpeg HTTP/1.1\r\nHost: localhost\r\n\r\n' >&"$client"
    sleep 1
  done 2>/dev/null
}

record 'A recording and a window' "${1:-60}"
LD_PRELOAD=$(dirname "$framelane")/slow_swap SWAP_MS=100 record 'With a swap of 100 ms' "${2:-20}"
stall &
record 'With browsers that stop reading' "${3:-20}" -o http://:0
wait
