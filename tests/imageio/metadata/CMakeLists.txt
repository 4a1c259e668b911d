hb_add_imageio_suites(. colour_tags kept_metadata kinds metadata orientation profiles resolution)
