// A browser for the other scripts here. `command/review.rs` runs each of them in a folder that has the pages.
// What a person's browser has stored goes from script to script in a file there, since Chromium writes its own
// files only some seconds later.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const WIDE = { width: 1440, height: 800 };
export const NARROW = { width: 400, height: 800 };

/** One tab, with what a person does in it. */
export class Tab {
  /** @param {import('playwright-core').Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string} label */
  control(label) {
    return this.page.getByLabel(label, { exact: true });
  }

  /** @param {string} selector */
  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  /** @param {string} selector @param {string | RegExp} words */
  async says(selector, words) {
    await this.page.locator(selector).filter({ hasText: words }).waitFor();
  }

  /** @param {string} label @param {string} value */
  async has(label, value) {
    assert.equal(await this.control(label).inputValue(), value, label);
  }

  /** @param {string} name */
  open(name) {
    return this.page.locator('#records').getByTitle(name, { exact: true }).click();
  }

  /** @param {string} id */
  click(id) {
    return this.page.locator(`#${id}`).click();
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The label or the id of what has the focus. */
  focused() {
    return this.page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.id);
  }

  /** Where the text first has some words on the screen. @param {string} words */
  find(words) {
    return this.page.locator('#text').evaluate((text, words) => {
      /** @param {number} position */
      const boxAt = position => {
        const nodes = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
        let node = /** @type {Text} */ (nodes.nextNode());
        for (; position >= node.length; node = /** @type {Text} */ (nodes.nextNode())) position -= node.length;
        const range = new Range();
        range.setStart(node, position);
        range.setEnd(node, position + 1);
        return range.getBoundingClientRect();
      };
      const start = text.textContent.indexOf(words);
      const [first, last] = [start, start + words.length - 1].map(boxAt);
      return { left: first.left + 1, top: first.top + first.height / 2, right: last.right - 1, bottom: last.top + last.height / 2 };
    }, words);
  }

  /** Drags the mouse over some words. @param {string} words */
  async select(words) {
    const { left, top, right, bottom } = await this.find(words);
    await this.page.mouse.move(left, top);
    await this.page.mouse.down();
    await this.page.mouse.move(right, bottom, { steps: 3 });
    await this.page.mouse.up();
  }

  /** Into `samples.jsonl`. */
  async save() {
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.click('save')]);
    await download.saveAs(download.suggestedFilename());
  }

  /** @param {string} file */
  async load(file) {
    const [chooser] = await Promise.all([this.page.waitForEvent('filechooser'), this.click('load')]);
    await chooser.setFiles(file);
  }

  /** Into the folder that `TEST_SCREENSHOTS` names, if it is set. @param {string} name */
  async screenshot(name) {
    const folder = process.env.TEST_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: join(folder, `${name}.png`) });
  }
}

/**
 * Fails if a page throws, logs, opens a dialog or loads anything.
 * @param {(open: (file?: string) => Promise<Tab>) => Promise<void>} use @param {string} person
 */
export async function browse(use, person = 'me') {
  const executablePath = process.env.TEST_CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  const stored = `storage-${person}.json`;
  const surprises = /** @type {string[]} */ ([]);
  try {
    const context = await browser.newContext({ viewport: WIDE });
    // In Chromium, all files share one storage.
    writeFileSync('blank.html', '');
    const blank = await context.newPage();
    await blank.goto(pathToFileURL('blank.html').href);
    if (existsSync(stored)) await blank.evaluate(json => void Object.assign(localStorage, JSON.parse(json)), readFileSync(stored, 'utf8'));
    await use(async (file = 'review.html') => {
      const page = await context.newPage();
      const address = pathToFileURL(file).href;
      page.on('request', request => request.url() === address || request.url().startsWith('data:') || surprises.push(request.url()));
      page.on('pageerror', error => surprises.push(String(error.stack)));
      page.on('console', message => surprises.push(message.text()));
      page.on('dialog', dialog => (dialog.type() === 'beforeunload' || surprises.push(dialog.message())) && dialog.accept());
      await page.goto(address);
      return new Tab(page);
    });
    writeFileSync(stored, await context.pages()[1].evaluate(() => JSON.stringify(localStorage)));
  } finally {
    await browser.close();
    assert.deepEqual(surprises, []);
  }
}
