from flask import Flask, request

app = Flask(__name__)


@app.post("/vapi")
def vapi():
    request.get_data()
    return "The invoice is paid. I'll pass that on."
