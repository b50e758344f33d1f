//! The KV cache: the keys and values of the tokens that the network has already processed.

use super::config::Config;
use super::tile::{self, Tile};
use super::{BLOCK_LEN, Block};
use memmap2::{MmapMut, MmapOptions};
use std::ops::Range;
use std::sync::Arc;

/// The keys and values of [`BLOCK_LEN`] tokens. For each layer and KV head it has tiles of keys, with a
/// column for each token, and then as many tiles of values, with a row for each token.
///
/// It is mapped, since an allocator would hold freed pages back, in a heap for each thread.
pub struct Page(MmapMut);

impl Page {
    fn new(bytes: usize) -> Self {
        let map = MmapOptions::new().len(bytes).populate().map_anon();
        // The scheduler turns this into an error for the calls in hand.
        Self(map.expect("there is no memory left for the attention cache"))
    }

    #[inline(always)]
    pub fn tiles(&self) -> &[Tile] {
        bytemuck::cast_slice(&self.0)
    }
}

impl Clone for Page {
    fn clone(&self) -> Self {
        let mut page = Self::new(self.0.len());
        page.0.copy_from_slice(&self.0);
        page
    }
}

/// A clone shares its pages, and a page is copied before either writes to it.
#[derive(Clone, Default)]
pub struct KvCache {
    tokens: Vec<u32>,
    pages: Vec<Arc<Page>>,
}

impl KvCache {
    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// What lies beyond `len` in the last page stays there, and attention gives it no weight.
    pub fn truncate(&mut self, len: usize) {
        self.tokens.truncate(len);
        self.pages.truncate(len.div_ceil(BLOCK_LEN));
    }

    /// The address and the size in bytes of each page.
    pub fn allocations(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pages.iter().map(|page| (page.0.as_ptr().addr(), page.0.len()))
    }

    /// Makes room for tokens, whose keys and values each layer then writes.
    pub(super) fn extend(&mut self, config: &Config, tokens: &[u32]) {
        self.tokens.extend(tokens);
        let bytes = tiles(config, config.layers, 0).start * size_of::<Tile>();
        self.pages.resize_with(self.tokens.len().div_ceil(BLOCK_LEN), || Arc::new(Page::new(bytes)));
    }

    #[inline(always)]
    pub(super) fn write(&mut self, head: Range<usize>, position: usize, key: &[Block], value: &[Block]) {
        let page: &mut [Tile] =
            bytemuck::cast_slice_mut(&mut Arc::make_mut(&mut self.pages[position / BLOCK_LEN]).0);
        let (keys, values) = page[head].split_at_mut(key.len());
        let token = position % BLOCK_LEN;
        for (into, block) in keys.iter_mut().zip(key) {
            block.iter().enumerate().for_each(|(row, x)| tile::set(into, row, token, *x));
        }
        for (into, block) in values.iter_mut().zip(value) {
            block.iter().enumerate().for_each(|(column, x)| tile::set(into, token, column, *x));
        }
    }

    pub(super) fn pages(&self) -> &[Arc<Page>] {
        &self.pages
    }
}

/// Where a KV head is in each page.
pub fn tiles(config: &Config, layer: usize, kv_head: usize) -> Range<usize> {
    let count = 2 * config.head_dim / BLOCK_LEN;
    let start = (layer * config.kv_heads + kv_head) * count;
    start..start + count
}
