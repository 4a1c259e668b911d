hb_add_imageio_suites(. colour_tags kept_metadata metadata orientation profiles resolution)
