hb_add_imageio_suites(.)
