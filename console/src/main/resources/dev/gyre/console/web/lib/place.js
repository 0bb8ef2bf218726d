// The address after the #, which names a page and its query. Every view can be linked to.

export function encode(query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  return given.length === 0 ? '' : `?${new URLSearchParams(given)}`;
}

export const href = (page, query) => `#/${page}${encode(query)}`;

export function go(page, query) {
  location.hash = href(page, query);
}

export function currentPlace() {
  const [, page, query] = /^#?\/?([^?]*)(.*)$/.exec(location.hash);
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}
