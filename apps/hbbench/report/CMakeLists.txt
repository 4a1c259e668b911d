hb_embed(page.css)
add_library(report STATIC case_chart.c command.c comparison.c fields.c figures.c html.c line_chart.c
  markdown.c overview.c page.c report.c standings.c summary.c)
target_include_directories(report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(report PUBLIC contest PRIVATE allocation arguments atomic_file folders
  markdown_text printable m)
