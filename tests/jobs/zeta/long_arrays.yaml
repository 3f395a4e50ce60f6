# Long arrays are filled and copied by loops, and are still values.
language: zeta
source: |
  struct Grid { tag: u32, rows: [[u32; 100]; 20] }
  const ONES: [u32; 100] = [1; 100];
  static tile: [u32; 100];

  fn changed_copy(grid: Grid, at: u32) -> u32 {
      grid.rows[at][at] = 50;
      grid.rows[at][at] + grid.rows[0][0]
  }

  #[group_size(1)]
  pub fn main(at: u32, saved: Grid, out: [u32; 6]) {
      let mut calls = 0;
      let mut grid = Grid { rows: [[{ calls += 1; 7 }; 100]; 20], tag: calls };
      let before = grid;
      grid.rows[at] = ONES;
      tile = grid.rows[at];
      grid = Grid { tag: 9, rows: [grid.rows[at]; 20] };
      saved = before;
      out[0] = changed_copy(before, at);
      out[1] = before.rows[at][at];
      out[2] = grid.rows[19][99] + grid.tag;
      out[3] = tile[99];
      out[4] = saved.rows[19][99];
      out[5] = saved.tag;
  }
resources:
  at: {data: [3]}
  saved: {count: 1}
  out: {count: 1}
steps:
  - {dispatch: main, groups: 1}
expect:
  out: {data: [57, 7, 10, 1, 7, 1]}
