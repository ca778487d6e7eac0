"""What each feature adds to the log-odds of a box.

util/fit_articles.py writes this. To try a new feature, add it to `PageModel.log_odds` and a row here.
"""

WEIGHTS = {
    "constant": 2.2,
    "parents_share": -0.21,
    "parents_size": -1.14,
    "parents_prose": 0.17,
    "parents_links": 1.05,
    "siblings": 1.49,
    "prose": 1.34,
    "repeated_text": -0.75,
    "root_of_share": -0.05,
    "root_of_share_in_parent": 1.08,
    "in_middle_of_parent": 1.37,
    "is_box": 0.92,
    "paragraphs": -0.29,
    "share": 2.96,
    "share_in_parent": 1.24,
    "links": -0.33,
    "links_beside_prose": -1.49,
    "links_on_article_page": -0.98,
    "last_in_parent": -0.67,
    "share_since_headline": -0.45,
    "before_headline": -1.12,
    "before_largest_sibling": -2.56,
    "after_largest_sibling": -3.2,
    "beside_main_element": -2.33,
    "beside_article_element": -1.88,
    "has_description": 0.89,
    "starts_with_heading": 1.18,
    "ends_with_sentence": 0.69,
    "is_p": 1.61,
    "is_table": -1.12,
    "is_div": -0.64,
    "named_aside": -2.35,
}
