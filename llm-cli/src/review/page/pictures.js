// The pages of a PDF or a scan, beside its text.

let arePicturesWanted = true;

/** @param {number} position Of the record. */
function drawPictures(position) {
  /** @type {Pictures | null} */
  const pictures = JSON.parse(document.getElementById(`pictures-${position}`)?.textContent ?? 'null');
  const figures = pictures?.pages.map(([page, jpeg]) => {
    const caption = `Page ${page} of ${pictures.count}`;
    const picture = element('img', { src: `data:image/jpeg;base64,${jpeg}`, alt: caption, title: 'Click to zoom' });
    picture.onclick = event => zoom(picture, event);
    return element('figure', { id: `page-${page}` }, element('figcaption', {}, caption), picture);
  });
  byId('pictures').replaceChildren(gathered(figures ?? []));
  byId('pictures').scrollTo(0, 0);
  byId('toggle-pictures').hidden = !pictures;
  showPictures(arePicturesWanted);
}

/** @param {boolean} areWanted */
function showPictures(areWanted) {
  arePicturesWanted = areWanted;
  byId('pictures').hidden = !areWanted || !byId('pictures').hasChildNodes();
  byId('toggle-pictures').textContent = areWanted ? 'Hide the page' : 'Show the page';
}

/** Zooms in or out, and keeps what is under the pointer there. @param {HTMLElement} picture @param {MouseEvent} event */
function zoom(picture, { clientX, clientY }) {
  const before = picture.getBoundingClientRect();
  byId('pictures').classList.toggle('zoomed');
  const after = picture.getBoundingClientRect();
  const scale = after.width / before.width;
  byId('pictures').scrollBy(after.left + (clientX - before.left) * scale - clientX, after.top + (clientY - before.top) * scale - clientY);
}

/** Turns to a page, unless it is in view. @param {number | null | undefined} page */
async function showPage(page) {
  const figure = document.getElementById(`page-${page}`);
  if (!figure) return;
  // A picture has no height until it is decoded.
  await Promise.allSettled([...byId('pictures').querySelectorAll('img')].map(picture => picture.complete || picture.decode()));
  const own = figure.getBoundingClientRect();
  const view = byId('pictures').getBoundingClientRect();
  const middle = view.top + view.height / 2;
  if (figure.isConnected && (own.top > middle || own.bottom < middle)) byId('pictures').scrollTop += own.top - view.top;
}
