//! Looks up the names of HTML entities in one pass, as hostile text needs.

use std::sync::LazyLock;

/// The names as a trie. Each node has a row of children, in which 0 stands for none.
struct Trie {
    children: Vec<[u16; 64]>,
    meanings: Vec<Option<char>>,
}

static NAMES: LazyLock<Trie> = LazyLock::new(|| {
    let mut trie = Trie {
        children: vec![[0; 64]],
        meanings: vec![None],
    };
    for known in &entities::ENTITIES {
        let mut node = 0;
        for column in known.entity.bytes().skip(1).filter_map(column) {
            if trie.children[node][column] == 0 {
                trie.children[node][column] = trie.children.len() as u16;
                trie.children.push([0; 64]);
                trie.meanings.push(None);
            }
            node = usize::from(trie.children[node][column]);
        }
        trie.meanings[node] = known.characters.chars().next();
    }
    trie
});

fn column(byte: u8) -> Option<usize> {
    Some(usize::from(match byte {
        b'a'..=b'z' => byte - b'a',
        b'A'..=b'Z' => byte - b'A' + 26,
        b'0'..=b';' => byte - b'0' + 52,
        _ => return None,
    }))
}

/// The character and the length of the longest name that starts `text`. As in a browser, a few old
/// names do without their semicolon.
pub fn longest(text: &[u8]) -> Option<(char, usize)> {
    let Trie { children, meanings } = &*NAMES;
    let (mut node, mut found) = (0, None);
    for (column, len) in text.iter().copied().map_while(column).zip(1..) {
        node = usize::from(children[node][column]);
        if node == 0 {
            break;
        }
        found = meanings[node].map(|meaning| (meaning, len)).or(found);
    }
    found
}
