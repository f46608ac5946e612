"""Keeps an app's ports on loopback and its mail in the mailbox."""
import socket


def note(path, line):
    with open(path, "a") as file:
        file.write(line + "\n")


def report_ports(ports_file, is_twin, on_listen):
    """A twin with no network of its own listens on a free port, in place of the preview's."""
    plain_bind = socket.socket.bind

    def bind(self, address):
        is_server = self.type == socket.SOCK_STREAM and isinstance(address, tuple) and address[1]
        if not is_server:
            return plain_bind(self, address)
        asked = address[1]
        host = "127.0.0.1" if self.family == socket.AF_INET else address[0]
        plain_bind(self, (host, 0 if is_twin else asked, *address[2:]))
        port = self.getsockname()[1]
        if is_twin:
            note(ports_file + ".moved", f"{asked} {port}")
        note(ports_file, f"{port} {asked}")
        on_listen()

    socket.socket.bind = bind


def catch_mail(port):
    """Settings often name a mail server in code, where no variable reaches."""
    import smtplib

    plain_connect = smtplib.SMTP.connect
    smtplib.SMTP.connect = lambda self, *_, **__: plain_connect(self, "127.0.0.1", port)
    smtplib.SMTP.starttls = lambda self, *_, **__: (220, b"")
    smtplib.SMTP_SSL._get_socket = smtplib.SMTP._get_socket
