"""A company's proxy on port 3128, and its files from /srv over HTTP (80) and HTTPS (443).

Only the proxy can resolve names under .test, all to loopback, so nothing reaches them around it.
It wants the login in /srv/proxy-login, and logs each request that it lets through.
"""
import base64
import functools
import http.server
import select
import socket
import ssl
import threading
import urllib.parse

LOGIN = "Basic " + base64.b64encode(open("/srv/proxy-login", "rb").read()).decode()


class Proxy(http.server.BaseHTTPRequestHandler):
    rbufsize = 0

    def do_CONNECT(self):
        self.relay("//" + self.path, lambda url, server: self.answer(200))

    def do_GET(self):
        self.relay(self.path, lambda url, server: server.sendall(f"GET {url.path} HTTP/1.0\r\n\r\n".encode()))

    def answer(self, status):
        self.send_response(status)
        if status == 407:
            self.send_header("Proxy-Authenticate", 'Basic realm="company"')
        self.end_headers()

    def relay(self, target, begin):
        url = urllib.parse.urlsplit(target)
        if self.headers["Proxy-Authorization"] != LOGIN:
            return self.answer(407)
        print(self.command, url.netloc, file=open("/tmp/proxy.log", "a"))
        if not url.hostname.endswith(".test"):
            return self.answer(403)
        with socket.create_connection(("127.0.0.1", url.port or 80)) as server:
            begin(url, server)
            while True:
                source = select.select([server, self.connection], [], [])[0][0]
                data = source.recv(65536)
                if not data:
                    return
                (self.connection if source is server else server).sendall(data)


class Server(http.server.socketserver.ThreadingTCPServer):
    allow_reuse_address = True


files = functools.partial(http.server.SimpleHTTPRequestHandler, directory="/srv")
plain, secure = Server(("127.0.0.1", 80), files), Server(("127.0.0.1", 443), files)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/srv/files.test.crt", "/srv/files.test.key")
secure.socket = context.wrap_socket(secure.socket, server_side=True)
for server in plain, secure, Server(("127.0.0.1", 3128), Proxy):
    threading.Thread(target=server.serve_forever).start()
