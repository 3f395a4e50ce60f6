wavelane_add_folders(* */*)
