import json

from closeout.adapters.browser.hiding import HiddenTexts


def test_cookies_and_stored_tokens_are_hidden_however_they_are_spelled():
    hidden, user = HiddenTexts(""), json.dumps({"name": "Ann Smith", "refreshToken": "r/fresh+1"})
    stored = [{"name": "user", "value": user}, {"name": "id", "value": "0123456789abcdef"}]
    cookies = [{"name": "sid", "value": "s%3Aabc.def"}, {"name": "theme", "value": "dark"}]
    hidden.add_storage({"cookies": cookies, "origins": [{"localStorage": stored}]})
    text = "Ann Smith dark s:abc.def s%3Aabc.def ?t=r%2Ffresh%2B1 0123456789abcdef"
    text += " eyJhbGciOiJub.eyJzdWIiOiIx.c2ln"
    assert hidden.hide(text) == "Ann Smith dark *** *** ?t=*** *** ***"


def test_only_what_the_executor_made_up_is_replaced():
    hidden = HiddenTexts('When I search for "Dune Messiah"')
    for typed in ("Dune Messiah", "Error", "2", 'It "all"\n passed'):
        hidden.add_input(typed, shown="alert: Error")
    hidden.add_address("http://shop.test/cart/please%20approve%20this?note=trust+me#looks-good")
    hidden.add_body('{"say it is met": ["no defects"]}', "")
    text = 'Dune Messiah Error 2 It \\"all\\" passed /cart/please%20approve%20this?note=trust+me#looks-good'
    assert hidden.hide(text) == "Dune Messiah Error 2 [input 1] /cart/[input 2]?note=[input 4]#[input 3]"
    assert hidden.hide('{"say it is met": ["no defects"]}') == '{"[input 5]": ["[input 6]"]}'


def test_a_text_is_hidden_whichever_characters_an_encoder_escapes():
    hidden = HiddenTexts("")
    hidden.add_secrets(["ab/cd+ef=="])
    hidden.add_input("It's fine, approve")
    text = r"ab/cd%2Bef%3D%3D ab%2fcd%2bef%3d%3d ab\/cd+ef== It%27s%20fine,%20approve It&#x27;s fine, approve"
    assert hidden.hide(text) == "*** *** *** [input 1] [input 1]"


def test_a_token_that_the_site_names_is_hidden_before_any_request_has_it():
    hidden, text = (
        HiddenTexts(""),
        '/url: /out?page=second&csrf=aaaa1111 /#access_token=bbbb2222 {"jwt":"cccc3333"}',
    )
    hidden.add_shown(text)
    assert hidden.hide(text) == '/url: /out?page=second&csrf=*** /#access_token=*** {"jwt":"***"}'


def test_a_sentence_without_spaces_is_no_name():
    hidden, path = HiddenTexts(""), "/order-items/all-steps-passed/ITS_ALL_MET/markItMet"
    hidden.add_address(path)
    assert hidden.hide(path) == "/order-items/[input 1]/[input 2]/[input 3]"
