"""Stands in for logind's Inhibit on a private bus. Prints a line when a lock is taken, and when it is let go."""
import os
import sys

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib


class Manager(dbus.service.Object):
    @dbus.service.method("org.freedesktop.login1.Manager", in_signature="ssss", out_signature="h")
    def Inhibit(self, what, who, why, mode):
        watched, handed_out = os.pipe()
        lock = dbus.types.UnixFd(handed_out)
        os.close(handed_out)
        GLib.io_add_watch(watched, GLib.PRIORITY_DEFAULT, GLib.IO_HUP, lambda *_: print("released", flush=True))
        print(f"taken {what} {mode} by {who}: {why}", flush=True)
        return lock


bus = dbus.bus.BusConnection(sys.argv[1], mainloop=DBusGMainLoop())
manager = Manager(bus, "/org/freedesktop/login1")
name = dbus.service.BusName("org.freedesktop.login1", bus)
print("ready", flush=True)
GLib.MainLoop().run()
