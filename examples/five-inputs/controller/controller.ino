// A five-button controller for actioncap, on an Arduino with 10-bit analogue inputs. It has not been run on a board.
// docs/five-inputs.md defines the lines. Each motor needs a transistor and a diode; a pin can't drive it.

const char HAND = 'R';
const int BUTTONS[5] = {A0, A1, A2, A3, A4};  // from the thumb
const int MOTORS[5] = {3, 5, 6, 9, 10};
const unsigned long PERIOD_MS = 11, SILENCE_MS = 1000;

unsigned long lastSent = 0, lastTold = 0;
int nextMotor = 5;

void setup() {
  Serial.begin(115200);
  for (int pin : MOTORS) pinMode(pin, OUTPUT);
}

void loop() {
  while (Serial.available()) {
    char letter = Serial.read();
    if (letter == 'F') {
      nextMotor = 0;
      lastTold = millis();
    } else if ((letter == '0' || letter == '1') && nextMotor < 5) {
      digitalWrite(MOTORS[nextMotor++], letter == '1' ? HIGH : LOW);
    }
  }
  if (millis() - lastTold > SILENCE_MS) {
    for (int pin : MOTORS) digitalWrite(pin, LOW);
  }
  if (millis() - lastSent >= PERIOD_MS) {
    lastSent = millis();
    Serial.print(HAND);
    for (int pin : BUTTONS) {
      Serial.print(' ');
      Serial.print(analogRead(pin));
    }
    Serial.println();
  }
}
