// The record that opens is a PDF of three pages, with its vendor on the first and a doubtful total on the last.

import assert from 'node:assert/strict';
import { browse } from './desk.js';

await browse(async open => {
  const tab = await open();
  const { page } = tab;
  /** Waits until a page is in the middle of the view. @param {number} number */
  const shows = number => page.waitForFunction(number => {
    const view = document.getElementById('pictures')?.getBoundingClientRect();
    const middle = view && document.elementFromPoint(view.left + view.width / 2, view.top + view.height / 2);
    return middle instanceof HTMLImageElement && middle.naturalHeight === 1600 && middle.alt === `Page ${number} of 3`;
  }, number);
  /** @param {string} selector */
  const boxOf = async selector => await page.locator(selector).boundingBox() ?? assert.fail(selector);

  await shows(3);
  await tab.control('vendor').click();
  await shows(1);
  const text = await boxOf('#text');
  const view = await boxOf('#pictures');
  assert.ok(view.y === text.y && view.x > text.x + text.width);

  await page.mouse.click(view.x + view.width / 2, view.y + view.height / 2);
  assert.ok((await boxOf('#page-1 img')).width > 1.9 * view.width);
  await shows(1);
  await tab.click('toggle-pictures');
  await tab.click('skip');
  assert.ok(await page.locator('#pictures').isHidden());
});
