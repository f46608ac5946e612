/** Redirects a page's calls to "localhost" to the app's own ports, so that they do not reach the user's computer. */
export function reachOtherPorts({ parameter, failedHeader, localName }) {
  const LOCAL = new RegExp(`^(?:${localName})$`);
  const mark = (port) => new RegExp(`[?&]${parameter}=${port}(?=$|#)`);
  if (mark(0).test(location.href)) history.replaceState(history.state, "", location.href.replace(mark(0), ""));

  /** Returns the rewritten address, or undefined if it needs no rewriting. */
  function within(address) {
    const url = URL.parse(address, location.href);
    // Some apps put their back end's port after whatever host name the page has.
    const isLocal =
      url && url.host !== location.host && (LOCAL.test(url.hostname) || url.hostname === location.hostname);
    // A service worker mock matches only the original address, so that address must not be rewritten.
    const isMocked = /mockServiceWorker/.test(navigator.serviceWorker?.controller?.scriptURL);
    if (!isLocal || !url.port || !/^(http|ws)/.test(url.protocol) || isMocked) return undefined;
    const origin = url.protocol.startsWith("ws") ? location.origin.replace("http", "ws") : location.origin;
    return `${origin}${url.pathname}${url.search}${url.search ? "&" : "?"}${parameter}=${url.port}${url.hash}`;
  }

  const WHY = { cors: "its CORS rule does not allow this page", port: "nothing of the app answers there" };
  const failure = (address, why) => new TypeError(`Failed to fetch ${address}: ${WHY[why]}`);

  const plainFetch = window.fetch;
  window.fetch = async function (input, options) {
    const address = input instanceof Request ? input.url : `${input}`;
    const target = within(address);
    if (!target) return plainFetch.call(this, input, options);
    const request = new Request(input, options);
    const { method, headers, signal, cache, redirect, mode, credentials } = request;
    const body = ["GET", "HEAD"].includes(method) ? undefined : await request.arrayBuffer();
    const settings = { method, headers, signal, cache, redirect, mode, body, credentials };
    const response = await plainFetch.call(this, target, settings);
    if (response.headers.has(failedHeader)) throw failure(address, response.headers.get(failedHeader));
    return response;
  };

  const { open } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.open = function (method, address, ...rest) {
    const target = within(address);
    const failIfRefused = () => {
      if (this.readyState !== this.HEADERS_RECEIVED || !this.getResponseHeader(failedHeader)) return;
      this.dispatchEvent(new ProgressEvent("error"));
      this.abort();
    };
    if (target) this.addEventListener("readystatechange", failIfRefused);
    return open.call(this, method, target ?? address, ...rest);
  };

  for (const name of ["WebSocket", "EventSource"]) {
    window[name] = new Proxy(window[name], {
      construct: (Plain, [address, ...rest], Kind) =>
        Reflect.construct(Plain, [within(address) ?? address, ...rest], Kind),
    });
  }
  const { sendBeacon } = navigator;
  navigator.sendBeacon = (address, data) => sendBeacon.call(navigator, within(address) ?? address, data);
  const openWindow = window.open;
  window.open = (address, ...rest) => openWindow(within(address ?? "") ?? address, ...rest);

  const leadWithin = (element, name) => {
    const target = within(element?.getAttribute?.(name) ?? "");
    if (target) element.setAttribute(name, target);
  };
  addEventListener("click", ({ target }) => leadWithin(target.closest?.("a[href]"), "href"), true);
  addEventListener("submit", ({ target }) => target.method === "post" && leadWithin(target, "action"), true);
  addEventListener("error", ({ target }) => leadWithin(target, "src"), true);
  window.navigation?.addEventListener("navigate", (event) => {
    const target = event.cancelable && !event.formData && within(event.destination.url);
    if (!target) return;
    event.preventDefault();
    location.assign(target);
  });
}
