"""instructor with its default mode. It asks again when the arguments do not fit the model."""

import instructor
import openai
from pydantic import BaseModel


class Place(BaseModel):
    city: str


client = instructor.from_openai(openai.OpenAI())
messages = [{"role": "user", "content": "Where is the Vigeland park?"}]
print(client.chat.completions.create(model="gpt-5", response_model=Place, messages=messages).city)
