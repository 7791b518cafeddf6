"""An RTSP server on loopback: rtsp_server.py PORT [FILE]. It prints its port once it listens.

With a Matroska file of H.264 and mu-law it is a camera at /cam, for the user "admin" with the
password "s3cr@t". Without one it takes a stream that is published at /in, and writes it to
received.h264.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1])
factory = GstRtspServer.RTSPMediaFactory()

if len(sys.argv) > 2:
    factory.set_launch(
        f"( filesrc location={sys.argv[2]} ! matroskademux name=file "
        "file.video_0 ! queue ! h264parse ! rtph264pay name=pay0 pt=96 "
        "file.audio_0 ! queue ! rtppcmupay name=pay1 )"
    )
    rights = "media.factory.access=(boolean)true, media.factory.construct=(boolean)true"
    factory.add_role_from_structure(Gst.Structure.new_from_string(f"admin, {rights}"))
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "admin")
    auth = GstRtspServer.RTSPAuth()
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic("admin", "s3cr@t"), token)
    server.set_auth(auth)
    server.get_mount_points().add_factory("/cam", factory)
else:
    factory.set_transport_mode(GstRtspServer.RTSPTransportMode.RECORD)
    factory.set_latency(0)
    factory.set_launch(
        "( rtph264depay name=depay0 ! video/x-h264,stream-format=byte-stream "
        "! filesink location=received.h264 buffer-mode=unbuffered append=true sync=false )"
    )
    server.get_mount_points().add_factory("/in", factory)

if server.attach(None) == 0:
    sys.exit("cannot listen")
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
